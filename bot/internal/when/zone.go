package when

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/flink-bp/flink-bp/diagnose"
)

// abbreviations stand for a place, because people write PST in summer too.
var abbreviations = func() map[string]string {
	places := map[string]string{}
	for place, names := range map[string]string{
		"UTC": "utc gmt z", "America/Los_Angeles": "pt pst pdt", "America/Denver": "mt mst mdt",
		"America/Chicago": "ct cdt", "America/New_York": "et est edt", "Europe/Berlin": "cet cest",
		"Europe/Athens": "eet eest", "Europe/Moscow": "msk", "Asia/Singapore": "sgt", "Asia/Hong_Kong": "hkt",
		"Asia/Shanghai": "北京时间", "Asia/Tokyo": "jst", "Asia/Seoul": "kst", "Australia/Sydney": "aest aedt",
		"Pacific/Auckland": "nzst nzdt",
	} {
		for name := range strings.FieldsSeq(names) {
			places[name] = place
		}
	}
	return places
}()

// ambiguous abbreviations are each used in several parts of the world.
var ambiguous = strings.Fields("cst ist bst ast gst")

var (
	// A minus alone begins an offset only where it cannot begin the end of a period.
	offset = regexp.MustCompile(`(?:(?:utc|gmt) ?([+-]) ?|(\+))(\d\d?):?(\d\d)?$|` +
		` (-)([01]\d)(\d\d)?$`)
	offsetAfterSeconds = regexp.MustCompile(`^(.*\d{4}.* \d\d:\d\d:\d\d) ?-([01]\d):?(\d\d)$`)
	placeName          = regexp.MustCompile(`[a-z]+(?:/[a-z_-]+){1,2}$`)
	abbreviation       = regexp.MustCompile(`北京时间|[a-z]+$`)
	wordStart          = regexp.MustCompile(`(?:^|[/_-])[a-z]`)

	// The zone is not last in Go's "+0000 UTC", in the "UTC 2027" of date(1), or in "9pm PT yesterday".
	nameAfterOffset = regexp.MustCompile(`( [+-]\d{4}) [a-z]{3,4}$`)
	yearAfterZone   = regexp.MustCompile(`( \d\d:\d\d:\d\d [a-z]{3,4})( \d{4})$`)
	dayAfterZone    = regexp.MustCompile(`^(\d\S*(?: [ap]m)? [a-z]{2,4}) (yesterday|today|last night)$`)
)

// cutZone removes the zone that the text names, and returns it or else the reader's own.
func cutZone(text string, now time.Time, own *time.Location) (string, *time.Location, error) {
	// Both ends of a period may have the zone, as timestamps do.
	const ends = 2
	text = nameAfterOffset.ReplaceAllString(text, "$1")
	text = dayAfterZone.ReplaceAllString(yearAfterZone.ReplaceAllString(text, "$2$1"), "$2 $1")
	text = offsetAfterSeconds.ReplaceAllString(text, "$1 utc-$2:$3")
	if m := offset.FindStringSubmatch(text); m != nil {
		sign, hours, minutes := m[1]+m[2]+m[5], number(m[3]+m[6]), number(m[4]+m[7])
		seconds := hours*3600 + minutes*60
		if hours > 14 || minutes > 59 {
			return "", nil, errUnknown
		}
		if sign == "-" {
			seconds = -seconds
		}
		name := strings.TrimSuffix(fmt.Sprintf("UTC%s%d:%02d", sign, hours, minutes), ":00")
		return strings.TrimSpace(strings.Replace(text, m[0], "", ends)), time.FixedZone(name, seconds), nil
	}
	if name := cut(&text, placeName); name != nil {
		zone, err := time.LoadLocation(wordStart.ReplaceAllStringFunc(strings.TrimPrefix(name[0], "etc/"), strings.ToUpper))
		if name[0] == "etc/utc" {
			zone, err = time.UTC, nil
		}
		if err != nil {
			return "", nil, errUnknown
		}
		return text, zone, nil
	}
	name := abbreviation.FindString(text)
	rest := strings.TrimSpace(strings.Replace(text, name, "", ends))
	// The bot writes times with the abbreviation of the reader's zone, and people copy those.
	for _, at := range []time.Time{now, now.AddDate(0, -6, 0)} {
		if short, _ := at.In(own).Zone(); strings.EqualFold(short, name) && abbreviations[name] != "UTC" {
			return rest, own, nil
		}
	}
	if slices.Contains(ambiguous, name) {
		return "", nil, refuse("when.zone", diagnose.Text("zone", strings.ToUpper(name)))
	}
	if place, known := abbreviations[name]; known {
		zone, err := time.LoadLocation(place)
		return rest, zone, err
	}
	return text, own, nil
}
