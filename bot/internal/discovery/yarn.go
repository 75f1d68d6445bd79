package discovery

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"net/url"
	"slices"
	"strings"

	"github.com/flink-bp/flink-bp/bot/internal/config"
)

type application struct {
	ID, Name    string
	StartedTime int64
}

func yarnSource(y config.YARN) (Source, error) {
	server, err := newAPI(y.Access, "set auth or headers; Kerberos needs a gateway such as Knox in front")
	if err != nil {
		return Source{}, err
	}
	find := func(ctx context.Context) ([]Cluster, error) {
		var errs []error
		// Only the active ResourceManager answers; a standby redirects.
		for _, base := range y.URLs {
			apps, err := listApplications(ctx, server, base, y.Queue)
			if err == nil {
				return yarnClusters(y, apps), nil
			}
			errs = append(errs, err)
		}
		return nil, errors.Join(errs...)
	}
	return Source{strings.TrimSpace("YARN " + y.URLs[0] + " " + y.Queue), find}, nil
}

func listApplications(ctx context.Context, server *api, base, queue string) ([]application, error) {
	query := url.Values{"states": {"RUNNING"}, "applicationTypes": {"Apache Flink"}}
	if queue != "" {
		query.Set("queue", queue)
	}
	var reply struct{ Apps json.RawMessage }
	if err := server.get(ctx, base, "/ws/v1/cluster/apps", query, &reply); err != nil {
		return nil, err
	}
	// With no applications "apps" is null or {}, but it is never absent.
	var apps struct{ App []application }
	if json.Unmarshal(reply.Apps, &apps) != nil {
		return nil, errNotTheAPI(base)
	}
	return apps.App, nil
}

// yarnClusters names each cluster after its application. Of namesakes, the oldest
// has the plain name, which so passes to its replacement when it stops.
func yarnClusters(y config.YARN, apps []application) []Cluster {
	proxies := y.URLs
	if y.ProxyURL != "" {
		proxies = []string{y.ProxyURL}
	}
	slices.SortFunc(apps, func(a, b application) int {
		return cmp.Or(cmp.Compare(a.StartedTime, b.StartedTime), cmp.Compare(a.ID, b.ID))
	})
	taken := map[string]bool{}
	var clusters []Cluster
	for _, app := range apps {
		c := config.Cluster{Name: y.Prefix + strings.ReplaceAll(cmp.Or(app.Name, app.ID), "/", "-"), Access: y.Access}
		origin := Origin{Scope: "YARN " + y.URLs[0] + " " + y.Queue, Application: c.Name}
		c.ExceptionText = y.ExceptionText
		if taken[c.Name] {
			c.Name += "." + app.ID
		}
		taken[c.Name] = true
		path := "/proxy/" + url.PathEscape(app.ID)
		for _, proxy := range proxies {
			// Without approval, a secured proxy shows all but the owner a warning page.
			c.URLs = append(c.URLs, strings.TrimRight(proxy, "/")+path+"?proxyapproved=true")
		}
		if y.PublicURL != "" {
			c.PublicURL = strings.TrimRight(y.PublicURL, "/") + path
		}
		clusters = append(clusters, Cluster{c, origin})
	}
	return clusters
}
