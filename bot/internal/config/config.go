// Package config reads and checks the bot's configuration file, and answers
// what it says about a job or a channel.
package config

import (
	"errors"
	"fmt"
	"slices"
	"time"
)

// Config is the whole configuration, with defaults filled in. It is not changed
// after loading; a reload makes a new one.
type Config struct {
	Listen string `yaml:"listen"`
	// DataDir, unlike other paths, starts from the working directory: the
	// configuration's folder is often read-only.
	DataDir string `yaml:"data_dir"`
	// Channel gets the news of jobs that match no route. It may be empty.
	Channel  string `yaml:"channel"`
	Language string `yaml:"language"`
	// Font is a file with Chinese glyphs; empty means the system's.
	Font string `yaml:"font,path"`

	Clusters  []Cluster `yaml:"clusters"`
	Discovery Discovery `yaml:"discovery"`

	Prometheus Prometheus `yaml:"prometheus"`

	Sweep    Sweep    `yaml:"sweep"`
	Digest   Digest   `yaml:"digest"`
	Baseline Baseline `yaml:"baseline"`
	Evidence Evidence `yaml:"evidence"`
	Backup   Backup   `yaml:"backup"`

	Rules    []RuleOverride `yaml:"rules"`
	Routes   []Route        `yaml:"routes"`
	Channels []Channel      `yaml:"channels"`
	Alerts   Alerts         `yaml:"alerts"`

	Permissions Permissions `yaml:"permissions"`

	secrets []Secret
}

// Sweep says when every job is sampled.
type Sweep struct {
	Schedule Schedule `yaml:"schedule"`
}

// Digest has the defaults for every channel's digest; see Config.ChannelFor.
type Digest struct {
	Schedule Schedule `yaml:"schedule"`
	Timezone Zone     `yaml:"timezone"`
}

// Baseline says which samples regressions are judged on.
type Baseline struct {
	MinSamples int           `yaml:"min_samples"`
	Warmup     time.Duration `yaml:"warmup"`
}

// Backup says when a copy of the store is written while the bot runs.
type Backup struct {
	Schedule Schedule `yaml:"schedule"`
	// File may be empty; see Config.BackupFile.
	File string `yaml:"file,path"`
	// Keep is how many copies there are, the newest included.
	Keep int `yaml:"keep"`
}

// Alerts configures the alert webhook.
type Alerts struct {
	// Token is the bearer token. It defaults to $FLINK_BP_ALERT_TOKEN.
	Token    Secret      `yaml:"token"`
	Username string      `yaml:"username"`
	Password Secret      `yaml:"password"`
	HMAC     AlertHMAC   `yaml:"hmac"`
	Labels   AlertLabels `yaml:"labels"`

	Consumers []Consumer `yaml:"consumers"`
}

// Enabled reports whether a sender has any way to prove who it is.
func (a Alerts) Enabled() bool { return a.Token.IsSet() || a.Password.IsSet() || a.HMAC.Secret.IsSet() }

// AlertHMAC mirrors the HMAC settings of a Grafana contact point.
type AlertHMAC struct {
	Secret Secret `yaml:"secret"`
	Header string `yaml:"header"`
	// TimestampHeader is empty if Grafana signs the body alone.
	TimestampHeader string `yaml:"timestamp_header"`
}

// AlertLabels names the labels that say what an alert is about.
type AlertLabels struct {
	JobID       string `yaml:"job_id"`
	JobName     string `yaml:"job_name"`
	TaskManager string `yaml:"task_manager"`
	Cluster     string `yaml:"cluster"`
	Group       string `yaml:"consumer_group"`
	Topic       string `yaml:"topic"`
}

const (
	// flagCluster is the name of the cluster that --flink gives. It does not
	// come from the URL, so that baselines survive a change of address.
	flagCluster   = "default"
	alertTokenEnv = "FLINK_BP_ALERT_TOKEN"
)

// Default returns the configuration of an empty file, which has no clusters.
func Default() *Config {
	c := &Config{
		Listen:    "127.0.0.1:8080",
		DataDir:   "data",
		Language:  "en",
		Discovery: Discovery{Interval: 30 * time.Second},
		Sweep:     Sweep{Schedule: mustSchedule("@every 5m")},
		Digest:    Digest{Schedule: mustSchedule("0 9 * * *"), Timezone: Zone{time.UTC}},
		Backup:    Backup{Schedule: mustSchedule(scheduleOff), Keep: 3},
		Baseline:  Baseline{MinSamples: 12, Warmup: 5 * time.Minute},
		Evidence:  defaultEvidence,
		Alerts: Alerts{
			HMAC: AlertHMAC{Header: "X-Grafana-Alerting-Signature"},
			Labels: AlertLabels{
				JobID: "job_id", JobName: "job_name", TaskManager: "tm_id", Cluster: "cluster",
				Group: "consumergroup", Topic: "topic",
			},
		},
	}
	c.Alerts.Token, _ = secretFromEnv(alertTokenEnv) // unset leaves the webhook off
	return c
}

// Load reads the file at path and adds the cluster at flinkURL. Either may be
// empty. The error lists every problem, one to a line.
func Load(path, flinkURL string) (*Config, error) {
	c, err := Read(path)
	if err != nil {
		return nil, err
	}
	if flinkURL != "" {
		if err := checkURL(flinkURL); err != nil {
			return nil, fmt.Errorf("--flink: %w", err)
		}
		c.setFlagCluster(flinkURL)
	}
	if len(c.Clusters) == 0 && !c.Discovery.Enabled() {
		return nil, errors.New(`no Flink cluster is configured: ` +
			`pass --flink URL, or --config with a file that has "clusters" or "discovery"`)
	}
	return c, nil
}

// Read is Load for work that needs no cluster. An empty path gives the defaults.
func Read(path string) (*Config, error) {
	var data []byte
	if path != "" {
		var err error
		data, err = readFile(path)
		if err != nil {
			return nil, fmt.Errorf("cannot read the configuration: %w", err)
		}
	}
	return Parse(path, data)
}

// Parse reads the text of a configuration file. The path appears in errors, and
// relative paths in the text start from its folder.
func Parse(path string, data []byte) (*Config, error) {
	c := Default()
	d := decode(path, data, c)
	if d.readWhole() {
		c.check(d)
	}
	if err := d.err(); err != nil {
		return nil, err
	}
	c.secrets = d.secrets
	return c, nil
}

func (c *Config) setFlagCluster(url string) {
	i := slices.IndexFunc(c.Clusters, func(cl Cluster) bool { return cl.Name == flagCluster })
	if i < 0 {
		i = len(c.Clusters)
		c.Clusters = append(c.Clusters, Cluster{Name: flagCluster})
	}
	c.Clusters[i].URLs = []string{url}
}
