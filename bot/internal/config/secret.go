package config

import (
	"fmt"
	"os"
	"strings"
	"unicode"
)

// Secret is a credential from the environment or a file. It never prints.
type Secret struct {
	// A function, so that fmt and slog cannot reach the text by reflection.
	read func() string
}

// Header is the value of an HTTP header: plain text, or a Secret.
type Header struct{ Secret }

// NewSecret returns a Secret with a fixed value.
func NewSecret(value string) Secret { return Secret{func() string { return value }} }

// IsSet reports whether the secret was configured. If so, Value is not empty.
func (s Secret) IsSet() bool { return s.read != nil }

// Value returns the secret as it is now.
func (s Secret) Value() string {
	if !s.IsSet() {
		return ""
	}
	return s.read()
}

func (s Secret) String() string { return "***" }

// SecretFromFile returns a Secret that follows the file as it is rotated.
func SecretFromFile(path string) (Secret, error) {
	read := func() (string, error) {
		text, err := readText(path)
		if err != nil {
			return "", err
		}
		return cleanSecret(path, text)
	}
	first, err := read()
	if err != nil {
		return Secret{}, err
	}
	return Secret{func() string {
		if now, err := read(); err == nil {
			return now
		}
		return first
	}}, nil
}

func secretFromEnv(name string) (Secret, error) {
	value, err := cleanSecret("the environment variable "+name, os.Getenv(name))
	if err != nil {
		return Secret{}, err
	}
	return NewSecret(value), nil
}

func cleanSecret(source, text string) (string, error) {
	text = strings.TrimSpace(text)
	switch {
	case text == "":
		return "", fmt.Errorf("%s is empty or not set", source)
	case strings.ContainsFunc(text, unicode.IsControl):
		return "", fmt.Errorf("%s must hold the secret alone, on one line", source)
	}
	return text, nil
}
