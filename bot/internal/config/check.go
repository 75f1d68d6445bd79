package config

import (
	"fmt"
	"net"
	"net/url"
	"regexp"
	"strconv"
	"strings"
	"time"
	"unicode"

	"golang.org/x/net/http/httpguts"

	"github.com/flink-bp/flink-bp/diagnose/flink"
)

var (
	channelID = regexp.MustCompile(`^[CGD][A-Z0-9]+$`)
	ownerID   = regexp.MustCompile(`^[UWS][A-Z0-9]+$`)
	// placeholder is a part of a Kubernetes cluster pattern to be filled in.
	placeholder = regexp.MustCompile(`\{[^}]*\}`)
)

// check finds what is well-formed YAML and still cannot work.
func (c *Config) check(d *document) {
	_, port, _ := net.SplitHostPort(c.Listen)
	if _, err := strconv.ParseUint(port, 10, 16); err != nil {
		d.failf("listen", `%q is not an address; `+
			`write host:port, like 127.0.0.1:8080, or ":8080" for every interface`, c.Listen)
	}
	checkChannelID(d, "channel", c.Channel)
	checkLanguage(d, "language", &c.Language)
	checkClusters(d, c.Clusters)
	c.Discovery.check(d)
	c.Prometheus.check(d)
	c.Sweep.Schedule = c.Sweep.Schedule.In(c.Digest.Timezone.Location)
	c.Digest.Schedule = c.Digest.Schedule.In(c.Digest.Timezone.Location)
	c.Backup.Schedule = c.Backup.Schedule.In(c.Digest.Timezone.Location)
	if c.Backup.Keep < 1 {
		d.failf("backup.keep", "must be 1 or more")
	}
	if c.Baseline.MinSamples < 1 {
		d.failf("baseline.min_samples", "must be 1 or more")
	}
	c.Evidence.check(d)
	for i := range c.Rules {
		c.Rules[i].check(d, index("rules", i))
	}
	for i, r := range c.Routes {
		r.check(d, index("routes", i), c.Channel)
	}
	for i, consumer := range c.Alerts.Consumers {
		consumer.check(d, index("alerts.consumers", i))
	}
	checkChannels(d, c.Channels)
	c.Permissions.check(d)
	if (c.Alerts.Username != "") != c.Alerts.Password.IsSet() {
		d.failf("alerts", `"username" and "password" go together; give both`)
	}
}

func checkChannelID(d *document, at, id string) {
	if id != "" && !channelID.MatchString(id) {
		d.failf(at, "%q is not a channel id; "+
			"Slack shows the id, like C0123456789, at the bottom of the channel's details", id)
	}
}

// checkLanguage also reduces a tag such as zh-CN to its language.
func checkLanguage(d *document, at string, language *string) {
	base, _, _ := strings.Cut(strings.ReplaceAll(strings.ToLower(*language), "_", "-"), "-")
	if base != "" && base != "en" && base != "zh" {
		d.failf(at, "unknown language %q; write en (English) or zh (Simplified Chinese)", *language)
	}
	*language = base
}

func checkChannels(d *document, channels []Channel) {
	seen := map[string]bool{}
	for i, ch := range channels {
		at := index("channels", i)
		switch {
		case ch.ID == "":
			d.failf(at, `needs an "id": a channel's, or "*" for all the others`)
		case seen[ch.ID]:
			d.failf(at+".id", "%s is listed twice; merge the two", ch.ID)
		case ch.ID != otherChannels:
			checkChannelID(d, at+".id", ch.ID)
		}
		seen[ch.ID] = true
		checkLanguage(d, at+".language", &channels[i].Language)
	}
}

func (r Route) check(d *document, at, defaultChannel string) {
	checkChannelID(d, at+".channel", r.Channel)
	if r.Owner != "" && !ownerID.MatchString(r.Owner) {
		d.failf(at+".owner", `%q is not the id of a Slack user or user group; `+
			`use "Copy member ID" in the profile, which gives one like U0123456789`, r.Owner)
	}
	if u, err := url.Parse(r.Runbook); r.Runbook != "" &&
		(err != nil || !isWeb(u) || strings.ContainsFunc(r.Runbook, unicode.IsSpace)) {
		d.failf(at+".runbook", "must start with http:// or https:// and a host, and have no password or space in it")
	}
	if len(r.Jobs) == 0 {
		d.failf(at, `needs "jobs", such as "orders-*" or "prod/*"`)
	}
	if r.Channel == "" && defaultChannel == "" {
		d.failf(at, `needs a "channel", since there is no default one`)
	}
}

func checkClusters(d *document, clusters []Cluster) {
	seen := map[string]bool{}
	for i, c := range clusters {
		at := index("clusters", i)
		switch {
		case c.Name == "":
			d.failf(at, `needs a "name", such as prod; baselines are kept under it`)
		case len(c.URLs) == 0:
			d.failf(at, `needs a "url", such as http://flink.example.com:8081`)
		case seen[c.Name]:
			d.failf(at+".name", `%q is used twice; `+
				`rename one, or list both addresses under one "url" if they are one cluster`, c.Name)
		}
		seen[c.Name] = true
		c.check(d, at)
	}
}

func (c Cluster) check(d *document, at string) {
	checkClusterName(d, at+".name", c.Name)
	for i, address := range c.URLs {
		d.fail(index(at+".url", i), checkURL(address))
	}
	checkLink(d, at+".public_url", c.PublicURL)
	c.Access.check(d, at)
}

func checkClusterName(d *document, at, name string) {
	if strings.Contains(name, "/") {
		d.failf(at, `%q has a "/", which would make cluster/job ambiguous; use "-" or "."`, name)
	}
}

// checkLink is for an address that is shown to people or extended with a path.
func checkLink(d *document, at, link string) {
	u, err := url.Parse(link)
	if link != "" && (err != nil || !isWeb(u) || u.RawQuery != "") {
		d.failf(at, "must start with http:// or https:// and a host, and have no password or query in it")
	}
}

func isWeb(u *url.URL) bool {
	return u.Host != "" && u.User == nil && (u.Scheme == "http" || u.Scheme == "https")
}

func checkURL(address string) error {
	_, err := flink.New(flink.Options{URLs: []string{address}})
	return err
}

func (a Access) check(d *document, at string) {
	switch {
	case a.Auth.Token.IsSet() && a.Auth.Username != "":
		d.failf(at+".auth", `give either "token", or "username" and "password"`)
	case (a.Auth.Username != "") != a.Auth.Password.IsSet():
		d.failf(at+".auth", `"username" and "password" go together; give both`)
	}
	for name, value := range a.Headers {
		text, _ := value.Read() // A secret that cannot be read has been reported.
		if !httpguts.ValidHeaderFieldName(name) || !httpguts.ValidHeaderFieldValue(text) {
			d.failf(at+".headers."+name, "not a valid HTTP header; its name has no spaces and its value is one line")
		}
	}
	_, err := a.TLS.Load()
	d.fail(at+".tls", err)
}

func (disc Discovery) check(d *document) {
	if disc.Interval < time.Second {
		d.failf("discovery.interval", "must be 1s or more")
	}
	for i, k := range disc.Kubernetes {
		k.check(d, index("discovery.kubernetes", i))
	}
	for i, y := range disc.YARN {
		at := index("discovery.yarn", i)
		if len(y.URLs) == 0 {
			d.failf(at, `needs the ResourceManager's "url", such as http://rm.example.com:8088`)
		}
		for j, link := range y.URLs {
			checkLink(d, index(at+".url", j), link)
		}
		checkLink(d, at+".proxy_url", y.ProxyURL)
		checkLink(d, at+".public_url", y.PublicURL)
		checkClusterName(d, at+".prefix", y.Prefix)
		y.check(d, at)
	}
}

func (k Kubernetes) check(d *document, at string) {
	checkLink(d, at+".url", k.URL)
	k.Access.check(d, at)
	at += ".cluster"
	if name := k.Cluster.Name; name != "" && !strings.Contains(name, "{name}") && !strings.Contains(name, "{service}") {
		d.failf(at+".name", "must contain {name}, or all the clusters would share one name")
	}
	sample := k.Fill("orders", "default", "orders-rest", 8081)
	if unknown := placeholder.FindString(fmt.Sprint(sample.Name, sample.URLs, sample.PublicURL)); unknown != "" {
		d.failf(at, "unknown placeholder %s; %s", unknown,
			suggest(unknown, []string{"{name}", "{namespace}", "{service}", "{port}"}))
	}
	sample.check(d, at)
}
