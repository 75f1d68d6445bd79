package when

import (
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/flink-bp/flink-bp/diagnose/render"
)

func zone(t testing.TB, name string) *time.Location {
	z, err := time.LoadLocation(name)
	require.NoError(t, err)
	return z
}

// read returns a time as the reader's clock shows it, or the id of the refusal.
func read(t *testing.T, text string, now time.Time) string {
	got, err := Parse(text, now, now.Location(), LongestAsked)
	if refused, ok := errors.AsType[*Error](err); ok {
		assert.NoError(t, render.In(render.Chinese).Check(refused.Note()))
		return refused.Note().ID
	}
	require.NoError(t, err)
	show := func(at time.Time) string {
		return strings.TrimSuffix(at.In(now.Location()).Format("01-02 15:04:05"), ":00")
	}
	if got.From.Equal(got.To) {
		return show(got.From)
	}
	return show(got.From) + " to " + show(got.To)
}

func TestTimesAsPeopleTypeThem(t *testing.T) {
	// It is a Wednesday, in UTC+8.
	now := time.Date(2027, time.January, 6, 10, 30, 0, 0, zone(t, "Asia/Shanghai"))
	for want, texts := range map[string]string{
		"01-06 02:14": "02:14|2:14|02.14| 2:14 AM |2:14a.m.|at 02:14|around 02:14?|~02:14|`02:14`|*02:14*|_02:14_|“02:14”|０２：１４|" +
			"was it slow at 02:14?|today 02:14|02:14 today|this morning at 2:14|last night 2:14|last night 2:14am|wed 02:14|" +
			"2027-01-06 02:14|2027/1/6 2:14|Jan 6 02:14|January 6th, 2027 2:14am|6 Jan 2027 02:14|2027-01-06 02:14 CST|" +
			"18:14 UTC|18:14utc|18:14Z|18:14 (UTC)|18:14 GMT|18:14 Etc/UTC|10:14 PST|10:14am PT|19:14 CET|13:14 America/New_York|" +
			"02:14 UTC+8|02:14 +08:00|02:14 +08|23:44 utc+5:30|13:14 -0500|13:14 UTC-5|1799172840|1799172840000|" +
			"2027-01-05T18:14:00Z|2027-01-06T02:14:00+08:00|2027-01-05T10:14:00-08:00|2027-01-05T18:14:00.000Z|" +
			"2027-01-05 18:14:00 +0000 UTC|2027-01-06 02:14:00.5 +0800 CST|Tue Jan  5 18:14:00 UTC 2027|1:14pm EST today|" +
			"slower at 2:14|restarted at 2:14|failed at 2:14|lag at 2:14|2:14ish|2点14的时候为什么反压|" +
			"2027-01-06 02:14:00,123|Tue, 05 Jan 2027 18:14:00 GMT|2点14|2点14分|凌晨2点14分左右|今天凌晨两点十四|昨晚2点14|" +
			"1月6日 02:14|2027年1月6日2点14分|北京时间 02:14|周三 2:14",
		"01-05 21:00": "21:00|9pm|9 PM|yesterday 9pm|9pm yesterday|Yesterday, 21:00|yesterday at 9pm|last night 9|last night 9pm|" +
			"yesterday evening 9:00|tuesday 9pm|last tue 21:00|1 day ago 9pm|昨晚9点|昨天晚上九点|昨天21点|晚上9点|星期二 21:00",
		"01-06 08:30":    "2h ago|2 hours ago|two hours ago|120m ago|-2h|now-2h|2小时前|两个小时前|8点半|早上八点半",
		"01-06 10:00":    "30 min ago|half an hour ago|半小时前|10am",
		"01-06 10:30":    "now|10:30|10:31|刚才",
		"01-06 09:30":    "an hour ago",
		"01-05 12:00":    "noon|12pm|中午12点",
		"01-06 00:00":    "midnight|12am|0:00|last night 12|yesterday 24:00|零点",
		"01-06 02:14:07": "02:14:07",
		"12-30 09:00":    "last wednesday 9am|上周三 9点|Dec 30 9:00",
		"12-30 11:00":    "wednesday 11:00",
		"01-06 02:00 to 01-06 02:40": "02:00-02:40|02:00 - 02:40|02:00–02:40|2:00~2:40|2:00..2:40|from 2:00 to 2:40|2-2:40am|between 2am and 2:40|" +
			"18:00-18:40 UTC|2027-01-06 02:00-02:40|today 02:00:00-02:40|2点到2点40|从2点至2点40分|2027-01-05T18:00:00Z to 2027-01-05T18:40:00Z",
		"01-06 02:00 to 01-06 08:00": "02:00-08:00",
		"01-05 21:00 to 01-05 22:00": "9-10pm|9pm-10pm|9pm to 10|yesterday 9-10pm|昨晚9点到10点|21:00-22:00",
		"01-05 11:00 to 01-05 13:00": "11-1pm|11am-1pm|yesterday 11:00 to 13:00",
		"01-05 23:50 to 01-06 00:10": "23:50-00:10|yesterday 23:50 to today 00:10",
		"01-06 10:00 to 01-06 10:30": "10:00-11:00|since 10:00|10:00-now|last 30 min|past 30m|30m|in the last 30 minutes|最近30分钟|10点以后",
		"01-06 09:30 to 01-06 10:30": "last hour",
		"01-05 00:00 to 01-06 00:00": "yesterday|tuesday|2027-01-05|Jan 5|昨天",
		"01-04 00:00 to 01-05 00:00": "2 days ago|2d ago|前天",
		"01-05 18:00 to 01-06 08:00": "last night|overnight|昨晚",
		"01-06 00:00 to 01-06 10:30": "today|this morning|earlier today",
		"01-05 12:00 to 01-05 18:00": "yesterday afternoon|昨天下午",

		"when.missing":   "|  |?|is it slow?",
		"when.unknown":   "2|214|25:00|02:60|13am|soon|yesterdy 9pm|1/2 02:14|2027-02-30 02:14|02:14 Mars/Olympus|02:14 +25|2-3|-|v2|" + strings.Repeat("1", 999),
		"when.future":    "today 23:00|tonight|2027-01-07 02:14|2030-01-01T00:00:00Z",
		"when.backwards": "02:40-02:00|today 02:00 to yesterday 01:00",
		"when.zone":      "02:14 IST|02:14 bst",
		"when.too-long":  "last 3 days|2027-01-01 to 2027-01-05",
	} {
		for text := range strings.SplitSeq(texts, "|") {
			assert.Equal(t, want, read(t, text, now), "%.60q", text)
		}
	}
}

func TestTonightInTheSmallHoursIsTheNightThatHasBegun(t *testing.T) {
	now := time.Date(2027, time.January, 6, 3, 0, 0, 0, time.UTC)
	for text, want := range map[string]string{
		"tonight 2:14": "01-06 02:14", "今晚2点14": "01-06 02:14", "tonight 11pm": "01-05 23:00",
		"tonight": "01-05 18:00 to 01-06 03:00", "tonight 1-2am": "01-06 01:00 to 01-06 02:00", "tonight 5:00": "when.future",
	} {
		assert.Equal(t, want, read(t, text, now), text)
	}
}

func TestChangesOfTheClocks(t *testing.T) {
	berlin := zone(t, "Europe/Berlin")
	spring, autumn := time.Date(2027, time.March, 28, 9, 0, 0, 0, berlin), time.Date(2027, time.October, 31, 9, 0, 0, 0, berlin)
	assert.Equal(t, "when.skipped", read(t, "02:14", spring))
	assert.Equal(t, "03-27 21:00", read(t, "yesterday 9pm", spring))
	assert.Equal(t, "03-28 00:00", read(t, "8h ago", spring))
	assert.Equal(t, "03-28 01:30 to 03-28 03:30", read(t, "01:30-02:30", spring))

	for text, length := range map[string]time.Duration{"02:14": time.Hour, "02:14 UTC+1": 0, "01:00-04:00": 4 * time.Hour} {
		got, err := Parse(text, autumn, berlin, LongestAsked)
		require.NoError(t, err)
		assert.Equal(t, length, got.To.Sub(got.From), text)
	}
}

func TestTheZoneThatWasNamedIsKept(t *testing.T) {
	now := time.Date(2027, time.July, 6, 10, 30, 0, 0, time.UTC)
	for text, want := range map[string]string{"02:14": "02:14 UTC", "02:14 PST": "02:14 PDT", "02:14+05:30": "02:14 UTC+5:30"} {
		got, err := Parse(text, now, time.UTC, LongestAsked)
		require.NoError(t, err)
		assert.Equal(t, want, got.From.In(got.Zone).Format("15:04 MST"))
	}
}

func TestEveryTimeThatTheBotWritesCanBeRead(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		own := zone(t, rapid.SampledFrom([]string{
			"UTC", "Asia/Kolkata", "Asia/Singapore", "Europe/London", "America/Chicago", "America/Sao_Paulo", "Asia/Kathmandu",
		}).Draw(r, "zone"))
		at := time.Unix(60*rapid.Int64Range(29_000_000, 31_000_000).Draw(r, "minute"), 0).In(own)
		now := at.Add(time.Duration(rapid.IntRange(0, 22*60).Draw(r, "later")) * time.Minute)
		for _, layout := range []string{"15:04 MST", "2006-01-02 15:04 MST", time.RFC3339} {
			got, err := Parse(at.Format(layout), now, own, LongestAsked)
			require.NoError(r, err, at.Format(layout))
			require.True(r, got.Contains(at) && got.To.Sub(got.From) <= time.Hour, "%s is %v", at.Format(layout), got)
		}
	})
}

func FuzzParse(f *testing.F) {
	for _, text := range []string{"yesterday 9-10pm UTC+8", "上周三凌晨两点半", "last 99999999999 weeks", "31 feb"} {
		f.Add(text)
	}
	now := time.Date(2027, time.March, 28, 9, 0, 0, 0, zone(f, "Europe/Berlin"))
	f.Fuzz(func(t *testing.T, text string) {
		if got, err := Parse(text, now, now.Location(), LongestAsked); err == nil {
			require.False(t, got.To.After(now) || got.To.Before(got.From))
		}
	})
}
