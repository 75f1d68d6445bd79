// Package discovery asks Kubernetes, YARN and files which Flink clusters exist.
// A cluster's name never comes from its address, so that its baselines survive
// a redeploy.
package discovery

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/go-resty/resty/v2"

	"github.com/flink-bp/flink-bp/bot/internal/config"
	"github.com/flink-bp/flink-bp/diagnose/jsonlimit"
)

const (
	requestTimeout = 10 * time.Second
	// maxBody holds some ten thousand YARN applications.
	maxBody = 32 << 20
	// maxClusters is for one source.
	maxClusters = 20_000
)

// answerLimits are on Kubernetes' services and YARN's applications.
var answerLimits = jsonlimit.Limits{"items": maxClusters, "app": maxClusters}

// Source is one place to ask. Each can fail without affecting the others.
type Source struct {
	Name string
	Find func(context.Context) ([]Cluster, error)
}

// Cluster is one that a Source has found.
type Cluster struct {
	config.Cluster
	Origin Origin
	// Cookie is sent with each request, after any configured one.
	Cookie string
}

// Origin tells which clusters a redeploy may move a job between. It is zero for a configured cluster.
type Origin struct {
	// Scope is the Kubernetes namespace, the YARN installation or the file.
	Scope string `json:"scope,omitempty"`
	// Application is the name that YARN applications share, although their clusters' names differ.
	Application string `json:"application,omitempty"`
}

// Sources returns the configured places. It sends nothing yet.
func Sources(c config.Discovery) ([]Source, error) {
	var sources []Source
	for _, k := range c.Kubernetes {
		namespaces, err := kubernetesSources(k)
		if err != nil {
			return nil, fmt.Errorf("discovery.kubernetes: %w", err)
		}
		sources = append(sources, namespaces...)
	}
	for _, y := range c.YARN {
		source, err := yarnSource(y)
		if err != nil {
			return nil, fmt.Errorf("discovery.yarn: %w", err)
		}
		sources = append(sources, source)
	}
	for _, path := range c.Files {
		sources = append(sources, fileSource(path))
	}
	return sources, nil
}

func fileSource(path string) Source {
	name := "file " + path
	return Source{name, func(context.Context) (found []Cluster, err error) {
		listed, err := config.LoadClusters(path)
		for _, c := range listed {
			found = append(found, Cluster{Cluster: c, Origin: Origin{Scope: name}})
		}
		return found, err
	}}
}

// api reads JSON from a resource manager. It follows no redirect, so that its
// credentials go nowhere else.
type api struct {
	http   *resty.Client
	access config.Access
	// denied is the way out of a 401 or 403.
	denied string
}

func newAPI(access config.Access, denied string) (*api, error) {
	tls, err := access.TLS.Load()
	if err != nil {
		return nil, err
	}
	transport := &http.Transport{Proxy: http.ProxyFromEnvironment, TLSClientConfig: tls, IdleConnTimeout: time.Minute}
	client := resty.New().
		SetTransport(transport).
		SetRedirectPolicy(resty.RedirectPolicyFunc(func(*http.Request, []*http.Request) error {
			return http.ErrUseLastResponse
		})).
		SetTimeout(requestTimeout).
		SetResponseBodyLimit(maxBody).
		SetHeader("Accept", "application/json")
	return &api{client, access, denied}, nil
}

func (a *api) get(ctx context.Context, base, path string, query url.Values, out any) error {
	address := strings.TrimRight(base, "/") + path
	request := a.http.R().SetContext(ctx).SetHeaderMultiValues(a.access.Header()).SetQueryParamsFromValues(query)
	resp, err := request.Get(address)
	if err != nil {
		return fmt.Errorf("%w; check the url and the tls settings", err)
	}
	switch status := resp.StatusCode(); {
	case status == http.StatusUnauthorized, status == http.StatusForbidden:
		return fmt.Errorf("%s answered HTTP %d; %s", address, status, a.denied)
	case status/100 == 3:
		return fmt.Errorf("%s redirects, as a standby server or a login page does; "+
			"list every server under url, or set auth", address)
	case !resp.IsSuccess():
		var failure struct{ Message string }
		_ = json.Unmarshal(resp.Body(), &failure) // Kubernetes says here what is wrong with a selector
		return fmt.Errorf("%s answered HTTP %d %.200q; check the url and the filters", address, status, failure.Message)
	}
	if past := answerLimits.Check(resp.Body()); past != nil {
		return fmt.Errorf("the answer of %s is %w; narrow it with namespaces, a selector or a queue", address, past)
	}
	if json.Unmarshal(resp.Body(), out) != nil {
		return errNotTheAPI(address)
	}
	return nil
}

func errNotTheAPI(address string) error {
	return fmt.Errorf("%s did not answer with the expected JSON; "+
		"check the url, and set auth if it leads to a login page", address)
}
