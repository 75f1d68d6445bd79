package config

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"net"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// writeCertificate writes one self-signed certificate as both CA and client.
func writeCertificate(t *testing.T, dir string) {
	t.Helper()
	public, private, err := ed25519.GenerateKey(nil)
	require.NoError(t, err)
	template := &x509.Certificate{NotAfter: time.Now().Add(time.Hour), IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}}
	cert, err := x509.CreateCertificate(rand.Reader, template, template, public, private)
	require.NoError(t, err)
	key, err := x509.MarshalPKCS8PrivateKey(private)
	require.NoError(t, err)
	for _, name := range []string{"ca.pem", "bot.pem"} {
		write(t, dir, name, string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: cert})))
	}
	write(t, dir, "bot-key.pem", string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key})))
}

func TestMutualTLSFromFiles(t *testing.T) {
	dir := t.TempDir()
	writeCertificate(t, dir)
	files := TLS{CA: filepath.Join(dir, "ca.pem"), Cert: filepath.Join(dir, "bot.pem"), Key: filepath.Join(dir, "bot-key.pem")}
	client, err := files.Load()
	require.NoError(t, err)
	pair, err := tls.LoadX509KeyPair(files.Cert, files.Key)
	require.NoError(t, err)
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))
	server.TLS = &tls.Config{Certificates: []tls.Certificate{pair}, ClientCAs: client.RootCAs, ClientAuth: tls.RequireAndVerifyClientCert}
	server.StartTLS()
	defer server.Close()

	resp, err := (&http.Client{Transport: &http.Transport{TLSClientConfig: client}}).Get(server.URL)
	require.NoError(t, err)
	resp.Body.Close()

	_, err = TLS{CA: files.Key}.Load()
	assert.ErrorContains(t, err, "holds no PEM certificate")
	_, err = TLS{Cert: files.Cert}.Load()
	assert.ErrorContains(t, err, "matching pair")
}
