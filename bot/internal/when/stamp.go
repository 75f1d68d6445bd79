package when

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/flink-bp/flink-bp/bot/internal/config"
	"github.com/flink-bp/flink-bp/diagnose"
)

// stamp is a day, a part of a day and a time on the clock, any of which may be missing.
type stamp struct {
	// day is midnight in UTC of the date on the calendar. If weekly is set, it may be a week too late.
	day    time.Time
	weekly bool
	part   part
	// clock is the time since midnight as it was typed. bare is set for a number that may be no time at all.
	clock          time.Duration
	hasClock, bare bool
}

// part is the hours that a word such as "evening" stands for. A night runs into the next day.
type part struct{ from, to time.Duration }

const day = 24 * time.Hour

var (
	am, pm     = part{0, 12 * time.Hour}, part{12 * time.Hour, day}
	smallHours = part{0, 6 * time.Hour}
	midday     = part{11 * time.Hour, 14 * time.Hour}
	afternoon  = part{12 * time.Hour, 18 * time.Hour}
	night      = part{18 * time.Hour, 32 * time.Hour}
	parts      = map[string]part{
		"morning": am, "afternoon": afternoon, "evening": night, "night": night,
		"凌晨": smallHours, "早上": am, "早晨": am, "上午": am, "中午": midday, "下午": afternoon,
		"傍晚": night, "晚上": night, "夜里": night, "半夜": night,
	}
	// shortWords are written out, so that a day and its part can be read apart.
	shortWords = strings.NewReplacer("last night", "yesterday night", "overnight", "yesterday night",
		"tonight", "today night", "this ", "today ", "afternoon", "afternoon", "noon", "12pm", "midnight", "0:00",
		"昨晚", "昨天晚上", "昨夜", "昨天晚上", "今晚", "今天晚上", "今早", "今天早上", "前晚", "前天晚上",
		"点半", "点30", "点一刻", "点15", "点三刻", "点45", "零点", "0点", "零", "")
	daysBack = map[string]int{
		"today": 0, "yesterday": 1, "yday": 1, "day before yesterday": 2, "今天": 0, "今日": 0, "昨天": 1, "昨日": 1, "前天": 2,
	}
	months   = strings.Fields("jan feb mar apr may jun jul aug sep oct nov dec")
	weekdays = strings.Fields("sun mon tue wed thu fri sat")
)

const month = `(jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t|tember)?|` +
	`oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)\b\.?`

var (
	namedDay = regexp.MustCompile(`day before yesterday|yesterday|yday|today|今天|今日|昨天|昨日|前天`)
	daysAgo  = regexp.MustCompile(`^(\d{1,3}) ?(?:(?:d|days?) ago|天前)`)
	weekday  = regexp.MustCompile(`\b(last )?(sun|mon|tue|wed|thu|fri|sat)(?:s|r|rs|day|sday|nesday|rsday|urday)?\b|` +
		`(上个?)?(?:周|星期|礼拜)([日天一二三四五六])`)
	numericDate = regexp.MustCompile(`\b(\d{4})[-/.](\d\d?)[-/.](\d\d?)\b|(?:(\d{4})年)?(\d\d?)月(\d\d?)[日号]`)
	monthFirst  = regexp.MustCompile(`\b` + month + ` ?(\d\d?)(?:st|nd|rd|th)?(?: (\d{4}))?(?: |$)`)
	dayFirst    = regexp.MustCompile(`(?:^| )(\d\d?)(?:st|nd|rd|th)? ?(?:of )?` + month + `(?: (\d{4}))?`)
	partOfDay   = regexp.MustCompile(`morning|afternoon|evening|night|凌晨|早上|早晨|上午|中午|下午|傍晚|晚上|夜里|半夜`)
	clock       = regexp.MustCompile(`^(\d\d?)(?:[:.](\d\d)(?::(\d\d))?| ?[点时]钟? ?(?:(\d\d?) ?分?)?)? ?(am|pm)?$`)
)

func number(digits string) int {
	n, _ := strconv.Atoi(digits) // Each comes from a pattern that takes only a few digits, or none.
	return n
}

// cut returns the groups of a pattern's first match, which it removes from the text; nil if there is none.
func cut(text *string, pattern *regexp.Regexp) []string {
	match := pattern.FindStringSubmatch(*text)
	if match != nil {
		*text = strings.TrimSpace(strings.Replace(*text, match[0], " ", 1))
	}
	return match
}

func readStamp(text string, now time.Time) (s stamp, err error) {
	text = shortWords.Replace(text)
	today := dateOf(now)
	if m := cut(&text, weekday); m != nil {
		s.day, s.weekly = latestWeekday(m, today), true
	}
	text = config.InDigits(text)
	date, err := cutDate(&text, today)
	if !date.IsZero() {
		s.day, s.weekly = date, false
	}
	if m := cut(&text, partOfDay); m != nil {
		s.part = parts[m[0]]
	}
	// Until the morning, "tonight" is the night that began yesterday.
	if s.part == night && s.day.Equal(today) && !s.weekly && time.Duration(now.Hour())*time.Hour < night.to-day {
		s.day = today.AddDate(0, 0, -1)
	}
	if err != nil || text == "" && s == (stamp{}) {
		return s, errUnknown
	}
	if text == "" {
		return s, nil
	}
	m := clock.FindStringSubmatch(text)
	if m == nil {
		return s, errUnknown
	}
	hour, minute, second := number(m[1]), number(m[2]+m[4]), number(m[3])
	s.clock = time.Duration(hour*3600+minute*60+second) * time.Second
	if minute > 59 || second > 59 || s.clock > day || m[5] == "am" && hour > 12 {
		return s, errUnknown
	}
	s.hasClock, s.bare = true, text == m[1] && s.part == part{} && s.day.IsZero()
	if half := map[string]part{"am": am, "pm": pm}[m[5]]; m[5] != "" && s.part != night {
		s.part = half
	}
	return s, nil
}

func dateOf(t time.Time) time.Time {
	return time.Date(t.Year(), t.Month(), t.Day(), 0, 0, 0, 0, time.UTC)
}

func latestWeekday(match []string, today time.Time) time.Time {
	wanted := slices.Index(weekdays, match[2])
	if match[4] != "" {
		wanted = slices.Index(strings.Split("一二三四五六", ""), match[4]) + 1
	}
	back := (int(today.Weekday()) - wanted + 7) % 7
	// 上周三 is in the week before this one, and weeks begin on Monday.
	if match[1] != "" && back == 0 || match[3] != "" && back <= (int(today.Weekday())+6)%7 {
		back += 7
	}
	return today.AddDate(0, 0, -back)
}

// cutDate returns zero if the text names no day. A date without a year is the nearest such date.
func cutDate(text *string, today time.Time) (time.Time, error) {
	var year, monthNumber, dayNumber int
	if m := cut(text, namedDay); m != nil {
		return today.AddDate(0, 0, -daysBack[m[0]]), nil
	} else if m := cut(text, daysAgo); m != nil {
		return today.AddDate(0, 0, -number(m[1])), nil
	} else if m := cut(text, numericDate); m != nil {
		year, monthNumber, dayNumber = number(m[1]+m[4]), number(m[2]+m[5]), number(m[3]+m[6])
	} else if m := cut(text, monthFirst); m != nil {
		year, monthNumber, dayNumber = number(m[3]), slices.Index(months, m[1][:3])+1, number(m[2])
	} else if m := cut(text, dayFirst); m != nil {
		year, monthNumber, dayNumber = number(m[3]), slices.Index(months, m[2][:3])+1, number(m[1])
	} else {
		return time.Time{}, nil
	}
	in := func(year int) time.Time {
		return time.Date(year, time.Month(monthNumber), dayNumber, 0, 0, 0, 0, time.UTC)
	}
	date := in(cmp.Or(year, today.Year()))
	if year == 0 && date.After(today.AddDate(0, 1, 0)) {
		date = in(today.Year() - 1)
	}
	if date.Day() != dayNumber || int(date.Month()) != monthNumber {
		return date, errUnknown
	}
	return date, nil
}

// sinceMidnight places the clock in its part of the day: of 9:00, 21:00 and the next day's 9:00, the nearest.
func (s stamp) sinceMidnight() time.Duration {
	if s.part == (part{}) || s.clock >= 13*time.Hour {
		return s.clock
	}
	distance := func(at time.Duration) time.Duration { return max(s.part.from-at, at-s.part.to+1, 0) }
	early := s.clock % (12 * time.Hour)
	return slices.MinFunc([]time.Duration{early, early + 12*time.Hour, early + day}, func(a, b time.Duration) int {
		return cmp.Compare(distance(a), distance(b))
	})
}

// hours is the time that the stamp covers, since the midnight of its day.
func (s stamp) hours() part {
	if s.hasClock {
		return part{s.sinceMidnight(), s.sinceMidnight()}
	}
	return cmp.Or(s.part, part{0, day})
}

func (s stamp) period(now time.Time) (diagnose.Period, error) {
	if s.bare {
		return diagnose.Period{}, errUnknown
	}
	return s.place(s.hours(), now)
}

// span is the period from one time on the clock to the next that reads as another.
func span(a, b stamp, now time.Time) (diagnose.Period, error) {
	if b.bare && (a.bare || a.part == part{}) {
		return diagnose.Period{}, errUnknown
	}
	twelveHours := b.part == part{} && a.part != part{} && b.clock < 13*time.Hour
	if a.part == (part{}) && b.part != (part{}) && a.clock < 13*time.Hour {
		// "9-10pm" begins in the evening, and "11-1pm" in the morning.
		before := (b.sinceMidnight() - a.clock + 2*day) % (12 * time.Hour)
		a.clock = (b.sinceMidnight() - before + day) % day
	}
	from, cycle := a.sinceMidnight(), day
	if twelveHours {
		cycle /= 2
	}
	length := (b.sinceMidnight() - from + 2*day) % cycle
	// "02:40-02:00" is likelier a slip than nearly a whole day.
	if length > 20*time.Hour {
		length -= day
	}
	return a.place(part{from, from + length}, now)
}

// place puts some hours on the stamp's day, or else on the latest day on which they have begun.
func (s stamp) place(hours part, now time.Time) (diagnose.Period, error) {
	date, zone := cmp.Or(s.day, dateOf(now)), now.Location()
	for {
		from, fromExists := instants(date.Add(hours.from), zone)
		to, _ := instants(date.Add(hours.to), zone)
		ahead := from.From.After(now.Add(slack))
		switch {
		case ahead && s.day.IsZero():
			date = date.AddDate(0, 0, -1)
		case ahead && s.weekly:
			date = date.AddDate(0, 0, -7)
		case !fromExists && hours.from == hours.to:
			return diagnose.Period{}, errSkipped
		default:
			return diagnose.Period{From: from.From.In(zone), To: to.To.In(zone)}, nil
		}
	}
}

// instants returns the first and the last time at which a zone's clocks read as wall does in UTC.
// If they never did, it has the times that the reading would be before and after they went forward.
func instants(wall time.Time, zone *time.Location) (p diagnose.Period, exists bool) {
	var all, fitting []time.Time
	for _, near := range []time.Time{wall.Add(-day), wall.Add(day)} {
		_, offset := near.In(zone).Zone()
		at := wall.Add(-time.Duration(offset) * time.Second)
		all = append(all, at)
		if _, then := at.In(zone).Zone(); then == offset {
			fitting = append(fitting, at)
		}
	}
	if len(fitting) > 0 {
		all = fitting
	}
	return diagnose.Period{From: slices.MinFunc(all, time.Time.Compare), To: slices.MaxFunc(all, time.Time.Compare)}, len(fitting) > 0
}
