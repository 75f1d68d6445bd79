package config

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/flink-bp/flink-bp/diagnose/redact"
)

// Cluster is one Flink cluster.
type Cluster struct {
	Name string `yaml:"name"`
	// URLs has one address for each JobManager that may be the leader.
	URLs []string `yaml:"url"`
	// PublicURL is where people open the web UI, if the bot's address is not.
	PublicURL string `yaml:"public_url"`
	// ExceptionText says how much of the cluster's exceptions may be shown and saved.
	ExceptionText redact.Level `yaml:"exception_text"`
	// ThreadDumps is nil unless it is set. See ForbidsDumps.
	ThreadDumps *bool `yaml:"thread_dumps"`
	Access
}

// ForbidsDumps reports whether no thread dump may be taken on the cluster, even on request.
func (c Cluster) ForbidsDumps() bool { return c.ThreadDumps != nil && !*c.ThreadDumps }

// Access is the credentials and TLS settings for a server.
type Access struct {
	Auth    Auth              `yaml:"auth"`
	Headers map[string]Header `yaml:"headers"`
	TLS     TLS               `yaml:"tls"`
}

// Auth is a bearer token, or a user name and password.
type Auth struct {
	Token    Secret `yaml:"token"`
	Username string `yaml:"username"`
	Password Secret `yaml:"password"`
}

// TLS names PEM files: a private CA, and the bot's own pair for mutual TLS.
type TLS struct {
	CA   string `yaml:"ca,path"`
	Cert string `yaml:"cert,path"`
	Key  string `yaml:"key,path"`
	// ServerName is the name in the server's certificate, if the URL has another.
	ServerName string `yaml:"server_name"`
}

// Discovery lists the places that know of more clusters.
type Discovery struct {
	Interval   time.Duration `yaml:"interval"`
	Kubernetes []Kubernetes  `yaml:"kubernetes"`
	YARN       []YARN        `yaml:"yarn"`
	// Files each hold a "clusters" list, in the form of the configuration's.
	Files []string `yaml:"files,path"`
}

// Enabled reports whether there is anywhere to look.
func (d Discovery) Enabled() bool { return len(d.Kubernetes)+len(d.YARN)+len(d.Files) > 0 }

// Kubernetes finds the REST services of Flink clusters. Its Access is for the
// API server.
type Kubernetes struct {
	// URL is the API server. Empty means the one that runs the bot's pod.
	URL string `yaml:"url"`
	Access
	// Namespaces is empty for all of them.
	Namespaces []string `yaml:"namespaces"`
	// Selector is a label selector for the services.
	Selector string `yaml:"selector"`
	// Cluster is the pattern for each cluster found. In its name and URLs,
	// {name}, {namespace}, {service} and {port} are filled in.
	Cluster Cluster `yaml:"cluster"`
}

// Fill returns the cluster behind one service. Its name has nothing that a
// redeploy changes.
func (k Kubernetes) Fill(name, namespace, service string, port int) Cluster {
	fill := strings.NewReplacer(
		"{name}", name, "{namespace}", namespace, "{service}", service, "{port}", strconv.Itoa(port),
	).Replace
	c := k.Cluster
	c.Name, c.PublicURL, c.URLs = fill(cmp.Or(c.Name, "{name}.{namespace}")), fill(c.PublicURL), nil
	for _, pattern := range k.Cluster.URLs {
		c.URLs = append(c.URLs, fill(pattern))
	}
	if c.URLs == nil {
		scheme := "http"
		if c.TLS != (TLS{}) {
			scheme = "https"
		}
		c.URLs = []string{fill(scheme + "://{service}.{namespace}.svc:{port}")}
	}
	return c
}

// YARN finds Flink applications. Its Access is for the ResourceManager and for
// the proxy through which the applications are reached.
type YARN struct {
	// URLs has one address for each ResourceManager.
	URLs []string `yaml:"url"`
	// ProxyURL is YARN's web proxy, if it does not run in the ResourceManagers.
	ProxyURL string `yaml:"proxy_url"`
	// PublicURL is where people open that proxy.
	PublicURL string `yaml:"public_url"`
	Access
	Queue string `yaml:"queue"`
	// Types are the application types to look for. Empty means those of Flink and StreamPark.
	Types []string `yaml:"types"`
	// Prefix goes before each application's name to make the cluster's name.
	Prefix string `yaml:"prefix"`
	// ExceptionText and ThreadDumps are those of each cluster found.
	ExceptionText redact.Level `yaml:"exception_text"`
	ThreadDumps   *bool        `yaml:"thread_dumps"`
}

// LoadClusters reads a file that has only a "clusters" list.
func LoadClusters(path string) ([]Cluster, error) {
	data, err := readFile(path)
	if err != nil {
		return nil, err
	}
	var file struct {
		Clusters []Cluster `yaml:"clusters"`
	}
	d := decode(path, data, &file)
	if d.readWhole() {
		checkClusters(d, file.Clusters)
	}
	// A file caught in mid-write is empty, and must not read as "all gone".
	if file.Clusters == nil && d.err() == nil {
		return nil, fmt.Errorf(`%s lists no clusters; write "clusters: []" if there are none`, path)
	}
	return file.Clusters, d.err()
}

// Header returns the headers to send now, credentials included. It leaves out a
// secret that cannot be read; Config.SecretError reports that.
func (a Access) Header() http.Header {
	r := http.Request{Header: http.Header{}}
	for name, value := range a.Headers {
		if text, err := value.Read(); err == nil {
			r.Header.Set(name, text)
		}
	}
	if token, err := a.Auth.Token.Read(); err == nil {
		r.Header.Set("Authorization", "Bearer "+token)
	} else if password, err := a.Auth.Password.Read(); err == nil {
		r.SetBasicAuth(a.Auth.Username, password)
	}
	return r.Header
}

// Load reads the files. It returns nil if there is nothing to change.
func (t TLS) Load() (*tls.Config, error) {
	if t == (TLS{}) {
		return nil, nil
	}
	c := &tls.Config{ServerName: t.ServerName}
	if t.CA != "" {
		pem, err := readFile(t.CA)
		if err != nil {
			return nil, fmt.Errorf("ca: %w", err)
		}
		c.RootCAs = x509.NewCertPool()
		if !c.RootCAs.AppendCertsFromPEM(pem) {
			return nil, fmt.Errorf("ca: %s holds no PEM certificate; "+
				"export one from a Java trust store with keytool -exportcert -rfc", t.CA)
		}
	}
	if t.Cert == "" && t.Key == "" {
		return c, nil
	}
	// Read at each handshake, since such certificates are often short-lived.
	c.GetClientCertificate = func(*tls.CertificateRequestInfo) (*tls.Certificate, error) { return t.readPair() }
	if _, err := t.readPair(); err != nil {
		return nil, fmt.Errorf("cert and key must be a matching pair of PEM files, without a passphrase: %w", err)
	}
	return c, nil
}

func (t TLS) readPair() (*tls.Certificate, error) {
	cert, err := readFile(t.Cert)
	if err != nil {
		return nil, err
	}
	key, err := readFile(cmp.Or(t.Key, t.Cert))
	if err != nil {
		return nil, err
	}
	pair, err := tls.X509KeyPair(cert, key)
	return &pair, err
}
