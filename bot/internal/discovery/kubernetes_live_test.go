//go:build live

package discovery

import (
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// apiServer is a real kube-apiserver and etcd on loopback, with no nodes.
type apiServer struct {
	t         *testing.T
	dir, port string
}

func freePort(t *testing.T) string {
	l, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	defer l.Close()
	return strconv.Itoa(l.Addr().(*net.TCPAddr).Port)
}

func startAPIServer(t *testing.T) *apiServer {
	s := &apiServer{t, t.TempDir(), freePort(t)}
	key, err := rsa.GenerateKey(rand.Reader, 2048)
	require.NoError(t, err)
	s.write("accounts.key", string(pem.EncodeToMemory(&pem.Block{Type: "RSA PRIVATE KEY", Bytes: x509.MarshalPKCS1PrivateKey(key)})))
	s.write("tokens.csv", "admin-token,admin,1,system:masters\n")

	etcd, peer := "http://127.0.0.1:"+freePort(t), "http://127.0.0.1:"+freePort(t)
	s.start("etcd", "--data-dir=etcd", "--unsafe-no-fsync", "--listen-client-urls="+etcd, "--advertise-client-urls="+etcd,
		"--listen-peer-urls="+peer, "--initial-advertise-peer-urls="+peer, "--initial-cluster=default="+peer)
	s.start("kube-apiserver", "--etcd-servers="+etcd, "--cert-dir=.", "--secure-port="+s.port,
		"--bind-address=127.0.0.1", "--advertise-address=127.0.0.1", "--endpoint-reconciler-type=none",
		"--authorization-mode=RBAC", "--token-auth-file=tokens.csv", "--service-cluster-ip-range=10.96.0.0/24",
		"--service-account-issuer=https://issuer.invalid", "--service-account-key-file=accounts.key",
		"--service-account-signing-key-file=accounts.key")
	require.Eventually(t, func() bool { return s.command("get", "--raw=/readyz").Run() == nil }, 2*time.Minute, time.Second)
	return s
}

func (s *apiServer) write(name, text string) {
	require.NoError(s.t, os.WriteFile(filepath.Join(s.dir, name), []byte(text), 0o600))
}

// isolated keeps a program from finding any Kubernetes but this one.
func (s *apiServer) isolated(program string, args ...string) *exec.Cmd {
	cmd := exec.Command(program, args...)
	cmd.Dir, cmd.Env = s.dir, []string{"HOME=" + s.dir}
	return cmd
}

func (s *apiServer) start(program string, args ...string) {
	var log strings.Builder
	cmd := s.isolated(program, args...)
	cmd.Stderr = &log
	require.NoError(s.t, cmd.Start(), "run .ci/install, and put the folder that it prints on PATH")
	s.t.Cleanup(func() {
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
		if s.t.Failed() {
			s.t.Logf("%s said:\n%s", program, log.String()[max(0, log.Len()-2000):])
		}
	})
}

func (s *apiServer) command(args ...string) *exec.Cmd {
	return s.isolated("kubectl",
		append(args, "--server=https://127.0.0.1:"+s.port, "--certificate-authority=apiserver.crt", "--token=admin-token")...)
}

func (s *apiServer) kubectl(args ...string) string {
	out, err := s.command(args...).CombinedOutput()
	require.NoError(s.t, err, "%s", out)
	return string(out)
}

// addService creates a service with the labels and port that Flink gives its own.
func (s *apiServer) addService(name, labels, port string) {
	s.write("service.yaml",
		fmt.Sprintf("---\n{apiVersion: v1, kind: Service, metadata: {name: %s, labels: {%s}}, spec: {ports: [{name: %s, port: 8081}]}}",
			name, labels, port))
	s.kubectl("create", "--namespace=flink", "--filename=service.yaml")
}

func (s *apiServer) read(name string) string {
	text, err := os.ReadFile(filepath.Join(s.dir, name))
	require.NoError(s.t, err)
	return string(text)
}

func TestLiveKubernetesWithTheShippedManifests(t *testing.T) {
	s := startAPIServer(t)
	manifests, err := filepath.Abs("../../../deploy/kubernetes")
	require.NoError(t, err)
	s.kubectl("create", "namespace", "flink")
	s.kubectl("label", "namespace", "flink", "pod-security.kubernetes.io/warn=restricted")
	s.kubectl("apply", "--kustomize="+manifests, "--validate=strict", "--warnings-as-errors")

	s.addService("orders-rest", "type: flink-native-kubernetes, team: a", "rest")
	s.addService("orders", "type: flink-native-kubernetes, team: a", "jobmanager-rpc")
	s.addService("clicks-rest", "type: flink-standalone-kubernetes, team: b", "rest")
	s.addService("shop-rest", "team: a", "rest")

	// What a pod of the shipped service account would be given.
	s.write("token", s.kubectl("create", "token", "flink-bp", "--namespace=flink"))
	s.write("ca.crt", s.read("apiserver.crt"))
	t.Setenv("KUBERNETES_SERVICE_HOST", "127.0.0.1")
	t.Setenv("KUBERNETES_SERVICE_PORT", s.port)
	defer func(dir string) { accountDir = dir }(accountDir)
	accountDir = s.dir

	want := map[string][]string{"orders.flink": {"http://orders-rest.flink.svc:8081"},
		"clicks.flink": {"http://clicks-rest.flink.svc:8081"}}
	found, err := find(t, "kubernetes: {namespaces: flink}")
	require.NoError(t, err)
	assert.Equal(t, want, found)

	s.kubectl("delete", "service", "orders-rest", "--namespace=flink")
	found, err = find(t, "kubernetes: {namespaces: flink, selector: team=a}")
	require.NoError(t, err)
	assert.Empty(t, found)

	s.addService("orders-rest", "type: flink-native-kubernetes, team: a", "rest")
	found, err = find(t, "kubernetes: {namespaces: flink}")
	require.NoError(t, err)
	assert.Equal(t, want, found, "a redeployed cluster keeps its name")

	_, err = find(t, "kubernetes: {namespaces: default}")
	assert.ErrorContains(t, err, `HTTP 403; bind a role that may "list" "services"`)
	_, err = find(t, "kubernetes: {namespaces: flink, selector: 'team is a'}")
	assert.ErrorContains(t, err, "unable to parse requirement")
}
