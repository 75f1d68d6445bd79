package prove

import (
	"regexp"
	"strings"

	"github.com/flink-bp/flink-bp/cmd/flink-lab/internal/cluster"
)

var (
	// A setting is `key: value` in YAML and `SET 'key' = 'value';` in SQL.
	settingLine = regexp.MustCompile(`(?m)^(?:SET ')?([a-z-]+\.[a-z.-]+)(?:: |' = ')([^'\n]+)`)
	// A table's option is `'key' = 'value'` in SQL, and a producer's a call in Java.
	optionLine    = regexp.MustCompile(`(?m)(?:^'|\.setProperty\(")([a-z.-]+)(?:' = '|", ")([^'"\n]+)`)
	hint          = regexp.MustCompile(`/\*\+.*\*/`)
	joinCondition = regexp.MustCompile(`(?m)^AND .*`)

	placeholders = strings.NewReplacer(
		"s3://YOUR-BUCKET", "remote://up-200-down-200", "/mnt/ssd", cluster.Folder+"/ssd")
)

// paste returns the job parameters that put a snippet where a user would put it.
func paste(code string) (params []string) {
	code = placeholders.Replace(code)
	for _, match := range settingLine.FindAllStringSubmatch(code, -1) {
		params = append(params, match[1]+"="+match[2])
	}
	for _, match := range optionLine.FindAllStringSubmatch(code, -1) {
		table := "sink:"
		if strings.HasPrefix(match[1], "lookup.") {
			table = "lookup:"
		} else if strings.HasPrefix(match[1], "scan.") {
			table = "source:"
		}
		params = append(params, table+match[1]+"="+match[2])
	}
	if text := hint.FindString(code); text != "" {
		params = append(params, "hint="+text)
	}
	if text := joinCondition.FindString(code); text != "" {
		params = append(params, "join-on="+text)
	}
	return params
}
