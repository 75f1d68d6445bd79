package config

import (
	"errors"
	"fmt"
	"strings"
	"time"
	_ "time/tzdata" // minimal images and Windows have no zone database

	"github.com/robfig/cron/v3"
)

// Schedule is a cron expression, or "off". It is a cron.Schedule.
type Schedule struct {
	text string
	cron cron.Schedule
	zone *time.Location
}

const scheduleOff = "off"

// ParseSchedule reads five cron fields, a word such as "@daily", "@every 5m" or "off".
func ParseSchedule(text string) (Schedule, error) {
	text = strings.Join(strings.Fields(text), " ")
	switch lower := strings.ToLower(text); {
	case lower == scheduleOff:
		return Schedule{text: scheduleOff}, nil
	case strings.HasPrefix(lower, "tz=") || strings.HasPrefix(lower, "cron_tz="):
		return Schedule{}, errors.New(`put the time zone under "timezone", not in the schedule`)
	case strings.HasPrefix(lower, "@every "):
		return parseEvery(text)
	}
	parsed, err := cron.ParseStandard(text)
	if err != nil {
		return Schedule{}, fmt.Errorf(`%q is not a schedule (%w); write minute, hour, day, month and weekday `+
			`as in "0 9 * * MON-FRI", or "@every 5m", or "off"`, text, err)
	}
	if parsed.Next(time.Now()).IsZero() {
		return Schedule{}, fmt.Errorf(`%q names a time that never comes; write "off" if that is meant`, text)
	}
	return Schedule{text: text, cron: parsed, zone: time.UTC}, nil
}

func parseEvery(text string) (Schedule, error) {
	every, err := ParseDuration(text[len("@every "):])
	if err != nil {
		return Schedule{}, err
	}
	// The cron library would silently round a shorter interval up.
	if every < time.Second {
		return Schedule{}, fmt.Errorf("%q is too often; the least is @every 1s", text)
	}
	return Schedule{text: text, cron: cron.Every(every), zone: time.UTC}, nil
}

func mustSchedule(text string) Schedule {
	s, err := ParseSchedule(text)
	if err != nil {
		panic(err)
	}
	return s
}

// UnmarshalText is ParseSchedule.
func (s *Schedule) UnmarshalText(text []byte) (err error) {
	*s, err = ParseSchedule(string(text))
	return err
}

// Off reports whether the schedule never fires.
func (s Schedule) Off() bool { return s.cron == nil }

// Next returns the first run after t, or the zero time if the schedule is off.
func (s Schedule) Next(t time.Time) time.Time {
	if s.Off() {
		return time.Time{}
	}
	return s.cron.Next(t.In(s.zone))
}

// In returns the schedule with its hours read in another zone.
func (s Schedule) In(zone *time.Location) Schedule {
	s.zone = zone
	return s
}

func (s Schedule) String() string { return s.text }

// Zone is a time zone, by its IANA name.
type Zone struct{ *time.Location }

// UnmarshalText looks the name up.
func (z *Zone) UnmarshalText(text []byte) error {
	zone, err := time.LoadLocation(strings.ReplaceAll(string(text), " ", "_"))
	if err != nil {
		return fmt.Errorf("unknown time zone %q; "+
			"write an IANA name such as Asia/Shanghai, America/New_York or UTC", text)
	}
	z.Location = zone
	return nil
}
