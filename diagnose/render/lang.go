// Package render puts a diagnose.Report into words, JSON, Markdown, terminal
// text and PNG pictures. All wording comes from message catalogues.
package render

import (
	"fmt"
	"strings"
)

// Lang is a language that has a catalogue. The zero Lang reads as English.
type Lang string

// The languages. Chinese is Simplified Chinese.
const (
	English Lang = "en"
	Chinese Lang = "zh"
)

var languages = []Lang{English, Chinese}

// ParseLang reads a language as people and locales spell it: en, zh, zh-CN,
// zh_CN.UTF-8, Chinese. The empty string is English.
func ParseLang(s string) (Lang, error) {
	base := strings.ToLower(strings.TrimSpace(s))
	if end := strings.IndexAny(base, "-_."); end > 0 {
		base = base[:end]
	}
	switch base {
	case "", "en", "english", "英文":
		return English, nil
	case "zh", "cn", "chinese", "中文", "简体中文":
		return Chinese, nil
	}
	return "", fmt.Errorf("unknown language %q; use en or zh", s)
}

// UnmarshalText lets flags and configuration files spell a Lang as ParseLang does.
func (l *Lang) UnmarshalText(text []byte) (err error) {
	*l, err = ParseLang(string(text))
	return err
}
