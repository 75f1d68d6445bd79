package discovery

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"maps"
	"net/url"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/flink-bp/flink-bp/bot/internal/config"
)

// flinkTypes are the application types that Flink and Apache StreamPark set.
var flinkTypes = []string{"Apache Flink", "StreamPark Flink"}

// defaultNames are what Flink calls an application without a yarn.application.name.
var defaultNames = []string{"Flink Application Cluster", "Flink per-job cluster", "Flink session cluster"}

// replacementAge is how young an application must be to have been started as its namesake's replacement.
const replacementAge = 6 * time.Hour

type application struct {
	ID, Name    string
	StartedTime int64
}

func yarnSource(y config.YARN) (Source, error) {
	server, err := newAPI(y.Access, "set auth or headers; Kerberos needs a gateway such as Knox in front")
	if err != nil {
		return Source{}, err
	}
	names := &yarnNames{suffixed: map[string]time.Time{}}
	find := func(ctx context.Context) ([]Cluster, error) {
		var errs []error
		// Only the active ResourceManager answers; a standby redirects.
		for _, base := range y.URLs {
			apps, err := listApplications(ctx, server, base, y)
			if err == nil {
				return names.clusters(y, apps), nil
			}
			errs = append(errs, err)
		}
		return nil, errors.Join(errs...)
	}
	return Source{strings.TrimSpace("YARN " + y.URLs[0] + " " + y.Queue), find}, nil
}

func listApplications(ctx context.Context, server *api, base string, y config.YARN) ([]application, error) {
	types := y.Types
	if len(types) == 0 {
		types = flinkTypes
	}
	query := url.Values{"states": {"RUNNING"}, "applicationTypes": {strings.Join(types, ",")}}
	if y.Queue != "" {
		query.Set("queue", y.Queue)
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

// yarnNames names each cluster after its application. Of namesakes, all but the
// oldest have their id appended, and keep it when that one stops.
type yarnNames struct {
	mu sync.Mutex
	// suffixed has, by id, when each of those was last listed. An application is
	// not listed while YARN restarts its JobManager.
	suffixed map[string]time.Time
}

func (n *yarnNames) clusters(y config.YARN, apps []application) (clusters []Cluster) {
	n.mu.Lock()
	defer n.mu.Unlock()
	maps.DeleteFunc(n.suffixed, func(_ string, listed time.Time) bool { return time.Since(listed) > replacementAge })
	slices.SortFunc(apps, func(a, b application) int {
		return cmp.Or(cmp.Compare(a.StartedTime, b.StartedTime), cmp.Compare(a.ID, b.ID))
	})
	taken := map[string]bool{}
	for _, app := range apps {
		c := yarnCluster(y, app)
		_, suffixed := n.suffixed[app.ID]
		if taken[c.Name] || suffixed && !app.mayBeReplacement() {
			c.Name, n.suffixed[app.ID] = c.Name+"."+app.ID, time.Now()
		} else {
			delete(n.suffixed, app.ID)
		}
		taken[c.Name], clusters = true, append(clusters, c)
	}
	return clusters
}

// mayBeReplacement reports whether the application should take over its name, and
// with it the routes that have the name, when the older one stops.
func (a application) mayBeReplacement() bool {
	return !slices.Contains(defaultNames, a.Name) && time.Since(time.UnixMilli(a.StartedTime)) <= replacementAge
}

func yarnCluster(y config.YARN, app application) Cluster {
	name := y.Prefix + strings.ReplaceAll(cmp.Or(app.Name, app.ID), "/", "-")
	c := Cluster{
		Cluster: config.Cluster{
			Name: name, Access: y.Access, ExceptionText: y.ExceptionText, ThreadDumps: y.ThreadDumps,
		},
		Origin: Origin{Scope: "YARN " + y.URLs[0] + " " + y.Queue, Application: name},
		// A secured proxy shows all but the owner a warning page, unless they have its cookie.
		Cookie: "checked_" + url.QueryEscape(app.ID) + "=true",
	}
	proxies := y.URLs
	if y.ProxyURL != "" {
		proxies = []string{y.ProxyURL}
	}
	path := "/proxy/" + url.PathEscape(app.ID)
	for _, proxy := range proxies {
		c.URLs = append(c.URLs, strings.TrimRight(proxy, "/")+path+"?proxyapproved=true")
	}
	if y.PublicURL != "" {
		c.PublicURL = strings.TrimRight(y.PublicURL, "/") + path
	}
	return c
}
