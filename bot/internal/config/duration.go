package config

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/flink-bp/flink-bp/diagnose/spelling"
)

// durationPart is a number and its unit. Spaces may group the number's thousands.
var durationPart = regexp.MustCompile(`^(?:for\s+)?(\d+(?: \d{3})*(?:\.\d*)?|\.\d+)\s*(\pL+)\s*`)

var durationUnits = func() map[string]time.Duration {
	units := map[string]time.Duration{}
	for length, names := range map[time.Duration]string{
		time.Nanosecond:    "ns",
		time.Microsecond:   "us μs 微秒",
		time.Millisecond:   "ms milli millis millisecond milliseconds 毫秒",
		time.Second:        "s sec secs second seconds 秒 秒钟",
		time.Minute:        "m min mins minute minutes 分 分钟",
		time.Hour:          "h hr hrs hour hours 小时 个小时 钟头 个钟头",
		24 * time.Hour:     "d day days 天 日",
		7 * 24 * time.Hour: "w week weeks 周 星期 个星期 礼拜 个礼拜",
	} {
		for name := range strings.FieldsSeq(names) {
			units[name] = length
		}
	}
	return units
}()

// ParseDuration reads a length of time as people, Go and Flink write it: "500ms",
// "1.5h", "1h30m", "5 min", "2 days", "for 2h", "2小时" or "一个半小时". It is never negative.
func ParseDuration(text string) (time.Duration, error) {
	// Folding turns full-width digits and no-break spaces into plain ones.
	rest := strings.TrimPrefix(strings.TrimSpace(InDigits(spelling.Fold(text))), "+")
	if rest == "0" {
		return 0, nil
	}
	var total float64
	for {
		part := durationPart.FindStringSubmatch(rest)
		if part == nil || durationUnits[part[2]] == 0 {
			return 0, fmt.Errorf("%q is not a length of time; write it with a unit, like 30s, 5m, 24h or 7d", text)
		}
		n, _ := strconv.ParseFloat(strings.ReplaceAll(part[1], " ", ""), 64) // Too large a number is +Inf.
		total += math.Round(n * float64(durationUnits[part[2]]))
		if total >= math.MaxInt64 {
			return 0, fmt.Errorf("%q is too long; the most is 290 years", text)
		}
		rest = rest[len(part[0]):]
		if rest == "" {
			return time.Duration(total), nil
		}
	}
}

var (
	chineseNumber = regexp.MustCompile(`([一二两三四五六七八九]?)(十?)([一二三四五六七八九]?)`)
	// The half stands before some units and after others.
	andAHalf = regexp.MustCompile(`(\d+)个半|(\d+)(天|小时|分钟|分)半`)
)

// InDigits rewrites Chinese numbers below a hundred, and halves.
func InDigits(text string) string {
	digit := func(s string) int { return slices.Index(strings.Split("一二三四五六七八九", ""), s) + 1 }
	text = chineseNumber.ReplaceAllStringFunc(text, func(number string) string {
		parts := chineseNumber.FindStringSubmatch(strings.Replace(number, "两", "二", 1))
		switch {
		case parts[2] != "":
			return strconv.Itoa(10*max(digit(parts[1]), 1) + digit(parts[3]))
		case parts[1] != "" && parts[3] == "":
			return strconv.Itoa(digit(parts[1]))
		}
		// Two digits in a row are a range, as in 两三天.
		return number
	})
	return strings.ReplaceAll(andAHalf.ReplaceAllString(text, "$1$2.5$3"), "半", "0.5")
}
