package config

import (
	"fmt"
	"net/http"

	"github.com/flink-bp/flink-bp/diagnose/prometheus"
)

// Prometheus is where the metrics of Flink's reporter are kept.
type Prometheus struct {
	// URL is empty if there is none.
	URL string `yaml:"url"`
	Access
	// Labels must be on every series that is read.
	Labels map[string]string `yaml:"labels"`
}

// PrometheusClient returns a new client, or nil if no Prometheus is configured. Only tests give a transport.
func (c *Config) PrometheusClient(transport http.RoundTripper) (*prometheus.Client, error) {
	p := c.Prometheus
	if p.URL == "" {
		return nil, nil
	}
	tls, err := p.TLS.Load()
	if err != nil {
		return nil, fmt.Errorf("prometheus: tls: %w", err)
	}
	return prometheus.New(prometheus.Options{
		URL: p.URL, Header: p.Header, TLS: tls, Labels: p.Labels, ClusterLabel: c.Alerts.Labels.Cluster, Transport: transport,
	})
}

func (p Prometheus) check(d *document) {
	if p.URL == "" {
		if p.Auth.Token.IsSet() || p.Auth.Password.IsSet() || p.TLS != (TLS{}) || len(p.Headers)+len(p.Labels) > 0 {
			d.failf("prometheus", `needs a "url", such as http://prometheus.example.com:9090`)
		}
		return
	}
	_, err := prometheus.New(prometheus.Options{URL: p.URL, Labels: p.Labels})
	d.fail("prometheus", err)
	p.Access.check(d, "prometheus")
}
