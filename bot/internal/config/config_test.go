package config

import (
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"github.com/flink-bp/flink-bp/diagnose"
)

const examplePath = "../../../deploy/config.example.yaml"

func parsed(t *testing.T, text string) *Config {
	t.Helper()
	c, err := Parse("c.yaml", []byte(text))
	require.NoError(t, err)
	return c
}

func write(t *testing.T, dir, name, text string) string {
	t.Helper()
	path := filepath.Join(dir, name)
	require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
	return path
}

func job(cluster, name string) diagnose.Job { return diagnose.Job{Cluster: cluster, Name: name} }

func TestFlagAloneIsAConfiguration(t *testing.T) {
	t.Setenv(alertTokenEnv, "")
	c, err := Load("", "localhost:8081")
	require.NoError(t, err)
	assert.Equal(t, []Cluster{{Name: "default", URLs: []string{"localhost:8081"}}}, c.Clusters)
	assert.False(t, c.Sweep.Schedule.Off())
	assert.False(t, c.Alerts.Enabled())

	t.Setenv(alertTokenEnv, "from-env\r\n")
	token, err := Default().Alerts.Token.Read()
	require.NoError(t, err)
	assert.Equal(t, "from-env", token)

	_, err = Load("", "")
	assert.ErrorContains(t, err, "pass --flink URL")
	_, err = Load("", "ftp://x")
	assert.ErrorContains(t, err, "--flink: the address must start with http")
}

func TestShippedFilesLoad(t *testing.T) {
	for _, path := range []string{examplePath, "../../../deploy/compose/config.yaml", "../../../deploy/kubernetes/config.yaml"} {
		_, err := Load(path, "")
		assert.NoError(t, err)
	}
}

func uncommentedExample(t *testing.T) string {
	text, err := os.ReadFile(examplePath)
	require.NoError(t, err)
	return regexp.MustCompile(`(?m)^( *)# ( *(- )?[a-z_]+:)`).ReplaceAllString(string(text), "$1$2")
}

// keyPaths lists the keys of a section and of those in it, such as "clusters.tls.ca".
func keyPaths(at string, section reflect.Type) (paths []string) {
	switch section.Kind() {
	case reflect.Slice:
		return keyPaths(at, section.Elem())
	case reflect.Struct:
		for key, field := range fieldsOf(section) {
			paths = append(append(paths, join(at, key)), keyPaths(join(at, key), field.Type)...)
		}
	}
	return paths
}

func TestTheExampleShowsEveryKey(t *testing.T) {
	// These three are alike wherever they stand, so the example shows them once.
	shared := regexp.MustCompile(`^.*\.(auth|headers|tls)\b`)
	listIndex := regexp.MustCompile(`\[\d+\]`)
	shown := map[string]bool{}
	for path := range decode("c.yaml", []byte(uncommentedExample(t)), Default()).lines {
		shown[shared.ReplaceAllString(listIndex.ReplaceAllString(path, ""), "$1")] = true
	}
	paths := keyPaths("", reflect.TypeFor[Config]())
	require.Contains(t, paths, "discovery.kubernetes.cluster.url")
	for _, path := range paths {
		assert.True(t, shown[shared.ReplaceAllString(path, "$1")], "deploy/config.example.yaml lacks %s", path)
	}
}

func TestShippedBackupsGoWhereTheBotCanWrite(t *testing.T) {
	example, err := Load(examplePath, "")
	require.NoError(t, err)
	assert.Equal(t, filepath.Dir(example.StoreFile()), filepath.Dir(example.BackupFile()), "a configuration's folder is read-only")

	for dir, manifest := range map[string]string{"compose": "compose.yaml", "kubernetes": "deployment.yaml"} {
		dir = filepath.Join(filepath.Dir(examplePath), dir)
		c, err := Load(filepath.Join(dir, "config.yaml"), "")
		require.NoError(t, err)
		mounts, err := os.ReadFile(filepath.Join(dir, manifest))
		require.NoError(t, err)
		assert.False(t, c.Backup.Schedule.Off())
		assert.Regexp(t, `backups(:|, mountPath: )`+filepath.Dir(c.BackupFile())+`\}?\n`, string(mounts))
	}
}

func TestCommentedPartsOfTheExampleLoadToo(t *testing.T) {
	for _, name := range []string{"FLINK_TOKEN", alertTokenEnv, "ALERT_PASSWORD", "GRAFANA_HMAC_SECRET"} {
		t.Setenv(name, "set")
	}
	dir := t.TempDir()
	write(t, dir, "yarn-password", "set")
	writeCertificate(t, dir)

	c, err := Load(write(t, dir, "config.yaml", uncommentedExample(t)), "")
	require.NoError(t, err)
	assert.Equal(t, []string{filepath.Join(dir, "clusters.yaml")}, c.Discovery.Files)
	assert.Equal(t, "Bearer set", c.Clusters[1].Header().Get("Authorization"))
	assert.Equal(t, "payments", c.Clusters[1].Header().Get("X-Tenant"))
	assert.Equal(t, "Basic ZmxpbmstYnA6c2V0", c.Discovery.YARN[0].Header().Get("Authorization"))
}

func TestErrorsGiveLineKeyAndWayOut(t *testing.T) {
	t.Setenv("EMPTY", "")
	const cluster = "clusters:\n  - name: a\n    url: x\n"
	for text, want := range map[string]string{
		"lisen: x":                                                          `c.yaml:1: lisen: unknown key; did you mean "listen"?`,
		"clusters:\n  - name: a\n    urls: [x]":                             `c.yaml:3: clusters[0].urls: unknown key; did you mean "url"?`,
		"\nsweep:\n  when: now":                                             `c.yaml:3: sweep.when: unknown key; the choices are schedule`,
		"clusters:\n  - url: x":                                             `c.yaml:2: clusters[0]: needs a "name"`,
		"clusters:\n  - http://x":                                           `c.yaml:2: clusters[0]: expected lines of "key: value"`,
		cluster + "  - name: a\n    url: y":                                 `c.yaml:4: clusters[1].name: "a" is used twice`,
		cluster + "    auth: {token: hunter2}":                              `c.yaml:4: clusters[0].auth.token: a secret does not go in`,
		cluster + "    auth: {token: {env: EMPTY}}":                         `the environment variable EMPTY is empty or not set`,
		cluster + "    auth: {username: a}":                                 `"username" and "password" go together`,
		cluster + "    tls: {ca: none.pem}":                                 `c.yaml:4: clusters[0].tls: ca: open none.pem`,
		cluster + "    public_url: ui.test":                                 `must start with http`,
		cluster + "    headers: {a b: c}":                                   `not a valid HTTP header`,
		"```yaml\nlanguage: en\n```":                                        `belong to Markdown`,
		"language：zh\nchannel: C1":                                          `full-width colon`,
		"data_dir: \xc9\xfa\xb2\xfa":                                        `save the file as UTF-8`,
		"listen: 8080":                                                      `write host:port`,
		"data_dir: ${HOME}/x":                                               `is not expanded`,
		"data_dir: a\ndata_dir: b":                                          `c.yaml:2: data_dir: already set on line 1`,
		"data_dir: a\n---\ndata_dir: b":                                     `a second YAML document`,
		`data_dir: "C:\Users\data"`:                                         `single quotes`,
		"channel: #ops":                                                     `a # starts a comment`,
		"channel: ops":                                                      `is not a channel id`,
		"language: fr":                                                      `write en (English) or zh`,
		"sweep:\n\tschedule: off":                                           `c.yaml:2: not valid YAML`,
		"sweep:\n  schedule: @every 5m":                                     `put quotes around`,
		"sweep: {schedule: '@every 0s'}":                                    `too often`,
		"digest: {schedule: 0 9 30 2 *}":                                    `never comes`,
		"digest: {schedule: CRON_TZ=UTC}":                                   `put the time zone under "timezone"`,
		"digest: {schedule: '09:00'}":                                       `is not a schedule`,
		"digest: {timezone: Beijing}":                                       `unknown time zone "Beijing"`,
		"baseline: {warmup: 5}":                                             `with a unit`,
		"baseline: {min_samples: 0}":                                        `must be 1 or more`,
		"routes: [{jobs: “a*”, channel: C1}]":                               `curly quotes`,
		"routes: [{jobs: a}]":                                               `needs a "channel"`,
		"routes: [{jobs: a, channel: C1, owner: ann}]":                      `is not the id of a Slack user`,
		"channels:\n  - id: C1\n    jobs:":                                  `c.yaml:3: channels[0].jobs[0]: has no value`,
		"rules: [{disable: no/such}]":                                       `unknown rule "no/such"`,
		"rules: [{thresholds: {saturate: 1}}]":                              `did you mean "saturated"?`,
		"rules: [{thresholds: {saturated: 90}}]":                            `write it like 0.9 or 90%`,
		"discovery: {yarn: [{queue: a}]}":                                   `needs the ResourceManager's "url"`,
		"discovery: {kubernetes: [{cluster: {name: a}}]}":                   `must contain {name}`,
		"discovery: {kubernetes: [{cluster: {name: '{name}.{namspace}'}}]}": `did you mean "{namespace}"?`,
		"sweep: &a {<<: *a}":                                                `c.yaml:1:`,
	} {
		_, err := Parse("c.yaml", []byte(text))
		if assert.ErrorContains(t, err, want, text) {
			assert.NotContains(t, err.Error(), "\n", "one mistake is one error")
			assert.NotContains(t, err.Error(), "hunter2")
		}
	}
}

func TestEveryMistakeIsListedInOrder(t *testing.T) {
	_, err := Parse("c.yaml", []byte("language: fr\nlisen: x\nchannel: ops"))
	assert.Regexp(t, `^c.yaml:1: .*\nc.yaml:2: .*\nc.yaml:3: .*$`, err)
}

func TestOversizedInputIsRefused(t *testing.T) {
	_, err := Load(write(t, t.TempDir(), "big.yaml", strings.Repeat("#", maxFileMiB<<20+1)), "")
	assert.ErrorContains(t, err, "over the limit of 4 MiB")

	_, err = Parse("c.yaml", []byte("clusters: [&c {name: a, url: ["+strings.Repeat("x,", 1000)+"]}"+strings.Repeat(",*c", 1000)+"]"))
	assert.ErrorContains(t, err, "use fewer aliases")
}

func TestFilesSavedOnWindows(t *testing.T) {
	for name, save := range map[string]func(string) (string, error){
		"UTF-8 with BOM": unicode.UTF8BOM.NewEncoder().String,
		"UTF-16":         unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String,
	} {
		dir := t.TempDir()
		saved := func(file, text string) string {
			text, err := save(strings.ReplaceAll(text, "\n", "\r\n"))
			require.NoError(t, err)
			return write(t, dir, file, text)
		}
		saved("token.txt", "abc\n")
		writeCertificate(t, dir)
		for _, file := range []string{"ca.pem", "bot.pem", "bot-key.pem"} {
			pem, err := os.ReadFile(filepath.Join(dir, file))
			require.NoError(t, err)
			saved(file, string(pem))
		}
		const tls = "    tls: {ca: ca.pem, cert: bot.pem, key: bot-key.pem}\n"
		c, err := Load(saved("c.yaml", "clusters:\n  - name:\u00a0生产\n    url: x\n    auth:\n      token: {file: token.txt}\n"+tls), "")
		require.NoError(t, err, name)
		assert.Equal(t, "生产", c.Clusters[0].Name)
		assert.Equal(t, "Bearer abc", c.Clusters[0].Header().Get("Authorization"))
	}
}

func TestSecretsFollowTheirFileAndNeverPrint(t *testing.T) {
	dir := t.TempDir()
	write(t, dir, "token", "hunter2\n")
	c, err := Load(write(t, dir, "c.yaml", "clusters: [{name: a, url: x, auth: {token: {file: token}}, headers: {X-Key: hunter3}}]"), "")
	require.NoError(t, err)
	assert.NotContains(t, fmt.Sprintf("%v %+v %#v", c, c, c), "hunter")

	write(t, dir, "token", "rotated")
	assert.Equal(t, "Bearer rotated", c.Clusters[0].Header().Get("Authorization"))
	assert.NoError(t, c.SecretError())

	write(t, dir, "token", "")
	assert.Empty(t, c.Clusters[0].Header().Get("Authorization"), "no earlier token comes back")
	assert.ErrorContains(t, c.SecretError(), "token is empty")
}

func TestNoBreakSpacesStayOnlyInQuotes(t *testing.T) {
	text := "routes:\n~~-~channel:~C1~#~Ann's\n~~~~jobs:~[\"a~b\",~'it''s~c',~d~e]"
	c := parsed(t, strings.ReplaceAll(text, "~", "\u00a0"))
	for name, want := range map[string]string{"a\u00a0b": "C1", "it's\u00a0c": "C1", "d e": "C1", "a b": ""} {
		assert.Equal(t, want, c.RouteFor(job("prod", name)).Channel, name)
	}
}

func TestInvalidUTF8InAPatternIsNoWildcard(t *testing.T) {
	assert.False(t, newGlob("orders\xff").matches("orders1"))
}

func TestBooleansAndFloats(t *testing.T) {
	type section struct {
		On    bool    `yaml:"on"`
		Share float64 `yaml:"share"`
	}
	for text, want := range map[string]section{
		"{on: true, share: 0.5}": {true, 0.5}, "{on: Yes, share: 3}": {true, 3}, "{on: off, share: 1e3}": {false, 1000},
	} {
		got := section{On: !want.On}
		require.NoError(t, decode("c.yaml", []byte(text), &got).err())
		assert.Equal(t, want, got, text)
	}
	for text, want := range map[string]string{
		"on: maybe": "neither true nor false", "share: 0,5": "not a number", "share: NaN": "not a number",
	} {
		assert.ErrorContains(t, decode("c.yaml", []byte(text), new(section)).err(), want)
	}
}

func TestAnchorsShareSettings(t *testing.T) {
	c := parsed(t, "clusters:\n  - &a {name: a, url: x, headers: {K: v}}\n  - <<: *a\n    name: b")
	assert.Equal(t, "b", c.Clusters[1].Name)
	assert.Equal(t, "v", c.Clusters[1].Header().Get("K"))
}

func TestRoutesAndAccess(t *testing.T) {
	c := parsed(t, `
channel: CHOME
routes:
  - {jobs: "orders*", channel: CPAY, owner: U1}
  - {jobs: "*/etl/?", owner: S1}
channels:
  - {id: CHOME, clusters: [prod, test]}
  - {id: CPAY, jobs: "prod/orders*"}
  - {id: "*", jobs: []}
`)
	for j, want := range map[diagnose.Job][2]string{
		job("prod", "orders-eu"): {"CPAY", "U1"},
		job("test", "orders-eu"): {"CHOME"}, // its route's channel may not see it
		job("prod", "etl/基"):     {"CHOME", "S1"},
		job("prod", "my-orders"): {"CHOME"},
		job("secret", "orders"):  {},
	} {
		r := c.RouteFor(j)
		assert.Equal(t, want, [2]string{r.Channel, r.Owner}, j)
	}
	assert.False(t, c.ChannelFor("CPAY").Sees(job("test", "prod/orders")), "a name cannot pose as a cluster")
	assert.False(t, c.ChannelFor("CPAY").SeesCluster("test"))
	assert.False(t, c.ChannelFor("D1").Sees(job("prod", "orders")))
	assert.True(t, Default().ChannelFor("D1").Sees(job("prod", "orders")))
}

func TestEachChannelHasItsOwnDigest(t *testing.T) {
	c := parsed(t, `
channel: CHOME
digest: {timezone: Asia/Shanghai}
routes: [{jobs: a, channel: CQUIET}, {jobs: b, channel: CNY}]
channels:
  - {id: CNY, timezone: America/New_York}
  - {id: CQUIET, digest: off}
  - {id: CASKS, language: zh-CN}
  - {id: COWN, digest: "30 12 * * *"}
`)
	next := map[string]string{}
	for _, ch := range c.DigestChannels() {
		next[ch.ID] = ch.Digest.Next(time.Date(2026, 1, 5, 0, 0, 0, 0, time.UTC)).UTC().Format("15:04")
	}
	assert.Equal(t, map[string]string{"CHOME": "01:00", "CNY": "14:00", "COWN": "04:30"}, next)
	assert.Equal(t, "zh", c.ChannelFor("CASKS").Language)
	assert.Equal(t, "en", c.ChannelFor("COTHER").Language)
}

func TestLaterRuleOverridesWin(t *testing.T) {
	c := parsed(t, `
rules:
  - {disable: "regression/*", thresholds: {saturated: 0.8}}
  - {jobs: orders, enable: regression/cost, thresholds: {saturated: 95%}}
`)
	other, orders := c.SettingsFor(job("prod", "other")), c.SettingsFor(job("prod", "orders"))
	assert.Contains(t, other.Disabled, diagnose.RuleID("regression/cost"))
	assert.Equal(t, map[string]float64{"saturated": 0.8}, other.Thresholds)
	assert.NotContains(t, orders.Disabled, diagnose.RuleID("regression/cost"))
	assert.Contains(t, orders.Disabled, diagnose.RuleID("regression/state"))
	assert.Equal(t, map[string]float64{"saturated": 0.95}, orders.Thresholds)

	_, err := Parse("c.yaml", []byte("rules:\n  - disable:\n      - regression/state\n      - regression/costs"))
	assert.EqualError(t, err, `c.yaml:4: rules[0].disable[1]: unknown rule "regression/costs"; did you mean "regression/cost"?`)
}

func TestThresholdsAsPeopleWriteThem(t *testing.T) {
	for _, tc := range []struct {
		text string
		unit diagnose.Unit
		want float64
	}{
		{"90 %", diagnose.UnitShare, 0.9}, {".9", diagnose.UnitShare, 0.9}, {"2.5x", diagnose.UnitFactor, 2.5},
		{"1.5 GiB", diagnose.UnitBytes, 1.5 * (1 << 30)}, {"5 min", diagnose.UnitMillis, 300_000},
	} {
		got, err := parseLimit(tc.text, tc.unit)
		require.NoError(t, err)
		assert.InDelta(t, tc.want, got, 1e-9, tc.text)
	}
	for text, unit := range map[string]diagnose.Unit{
		"1,5GiB": diagnose.UnitBytes, "NaN": diagnose.UnitFactor, "-1": diagnose.UnitCount, "0,9": diagnose.UnitShare,
	} {
		_, err := parseLimit(text, unit)
		assert.Error(t, err, text)
	}
}

func FuzzParse(f *testing.F) {
	f.Add("clusters: [&a {name: a, url: x}, {<<: *a, name: b}]\nsweep: {schedule: '@every 1m'}\nroutes: [{jobs: a*, channel: C1}]")
	f.Fuzz(func(t *testing.T, text string) {
		if regexp.MustCompile(`file|env|tls|\\`).MatchString(text) {
			t.Skip("it would read outside the test")
		}
		c, err := Parse("c.yaml", []byte(text))
		if err != nil {
			assert.True(t, strings.HasPrefix(err.Error(), "c.yaml:"))
			return
		}
		assert.NotNil(t, c.ChannelFor(c.RouteFor(job("a", "b")).Channel).Timezone.Location)
	})
}

func TestEveryKeyIsDocumented(t *testing.T) {
	manual, err := os.ReadFile("../../../docs/configuration.md")
	require.NoError(t, err)
	for _, path := range keyPaths("", reflect.TypeFor[Config]()) {
		key := path[strings.LastIndex(path, ".")+1:]
		assert.True(t, regexp.MustCompile("[`. \n]"+key+"[`.:]").Match(manual), "docs/configuration.md lacks %s", path)
	}
}
