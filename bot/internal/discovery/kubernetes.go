package discovery

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"github.com/flink-bp/flink-bp/bot/internal/config"
)

const (
	// flinkServices selects what Flink's native mode creates, with or without the
	// operator, and what the operator's standalone mode does.
	flinkServices = "type in (flink-native-kubernetes,flink-standalone-kubernetes)"
	// restPort tells a cluster's REST service from its internal one.
	restPort = "rest"
	pageSize = "500"
	maxPages = 200
)

// accountDir is where Kubernetes puts a pod's credentials.
var accountDir = "/var/run/secrets/kubernetes.io/serviceaccount"

type serviceList struct {
	Kind     string
	Metadata struct{ Continue string }
	Items    []struct {
		Metadata struct{ Name, Namespace string }
		Spec     struct {
			Type  string
			Ports []struct {
				Name string
				Port int
			}
		}
	}
}

// kubernetesSources returns one source for each namespace, since permission is
// given by namespace.
func kubernetesSources(k config.Kubernetes) ([]Source, error) {
	if k.URL == "" {
		if err := useOwnPod(&k); err != nil {
			// Only this source fails, so that a laptop can still use the file's other clusters.
			failing := func(context.Context) ([]Cluster, error) { return nil, err }
			return []Source{{"Kubernetes", failing}}, nil //nolint:nilerr // The source reports it.
		}
	}
	server, err := newAPI(k.Access,
		`bind a role that may "list" "services" there to the bot's account, as deploy/kubernetes/rbac.yaml does`)
	if err != nil {
		return nil, err
	}
	if len(k.Namespaces) == 0 {
		k.Namespaces = []string{""}
	}
	var sources []Source
	for _, namespace := range k.Namespaces {
		where := cmp.Or(namespace, "(all namespaces)")
		sources = append(sources, Source{
			Name: strings.TrimSpace("Kubernetes " + k.URL + " " + where + " " + k.Selector),
			Find: func(ctx context.Context) ([]Cluster, error) { return listServices(ctx, server, k, namespace) },
		})
	}
	return sources, nil
}

// useOwnPod points k at the API server that runs the bot.
func useOwnPod(k *config.Kubernetes) (err error) {
	host, port := os.Getenv("KUBERNETES_SERVICE_HOST"), os.Getenv("KUBERNETES_SERVICE_PORT")
	if host == "" {
		return errors.New("flink-bp is not running in a pod; set the API server's url, auth and tls")
	}
	k.URL = "https://" + net.JoinHostPort(host, cmp.Or(port, "443"))
	k.TLS.CA = cmp.Or(k.TLS.CA, filepath.Join(accountDir, "ca.crt"))
	if k.Auth.Token.IsSet() {
		return nil
	}
	k.Auth.Token, err = config.SecretFromFile(filepath.Join(accountDir, "token"))
	if err != nil {
		return fmt.Errorf("the pod has no service account token; set automountServiceAccountToken: true: %w", err)
	}
	return nil
}

func listServices(ctx context.Context, server *api, k config.Kubernetes, namespace string) ([]Cluster, error) {
	path := "/api/v1/services"
	if namespace != "" {
		path = "/api/v1/namespaces/" + url.PathEscape(namespace) + "/services"
	}
	query := url.Values{"labelSelector": {strings.TrimSuffix(flinkServices+","+k.Selector, ",")}, "limit": {pageSize}}
	var clusters []Cluster
	for range maxPages {
		var page serviceList
		if err := server.get(ctx, k.URL, path, query, &page); err != nil {
			return nil, err
		}
		if page.Kind != "ServiceList" {
			return nil, errNotTheAPI(k.URL)
		}
		clusters = append(clusters, page.clusters(k)...)
		if len(clusters) > maxClusters {
			break
		}
		if page.Metadata.Continue == "" {
			return clusters, nil
		}
		query.Set("continue", page.Metadata.Continue)
	}
	return nil, errors.New("the list of services is too long; narrow it with namespaces or a selector")
}

func (l serviceList) clusters(k config.Kubernetes) []Cluster {
	var clusters []Cluster
	for _, s := range l.Items {
		// An ExternalName would lead the bot, with its credentials, out of Kubernetes.
		if s.Spec.Type == "ExternalName" {
			continue
		}
		for _, port := range s.Spec.Ports {
			if port.Name == restPort {
				service, namespace := s.Metadata.Name, s.Metadata.Namespace
				c := k.Fill(strings.TrimSuffix(service, "-rest"), namespace, service, port.Port)
				origin := Origin{Scope: "Kubernetes " + k.URL + " " + namespace}
				clusters = append(clusters, Cluster{Cluster: c, Origin: origin})
				break
			}
		}
	}
	return clusters
}
