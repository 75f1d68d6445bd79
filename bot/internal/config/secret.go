package config

import (
	"errors"
	"fmt"
	"os"
	"strings"
	"unicode"
)

// Secret is a credential from the environment or a file. It never prints.
type Secret struct {
	// A function, so that fmt and slog cannot reach the text by reflection.
	read func() (string, error)
}

// Header is the value of an HTTP header: plain text, or a Secret.
type Header struct{ Secret }

// NewSecret returns a Secret with a fixed value.
func NewSecret(value string) Secret { return Secret{func() (string, error) { return value, nil }} }

// IsSet reports whether the secret was configured.
func (s Secret) IsSet() bool { return s.read != nil }

// Read returns the secret as it is now, which is never empty. No earlier value is
// kept, so emptying or deleting a secret's file revokes it.
func (s Secret) Read() (string, error) {
	if !s.IsSet() {
		return "", errors.New("the secret is not configured")
	}
	return s.read()
}

func (s Secret) String() string { return "***" }

// SecretFromFile returns a Secret that follows the file as it is rotated.
func SecretFromFile(path string) (Secret, error) {
	s := Secret{func() (string, error) {
		text, err := readFile(path)
		if err != nil {
			return "", err
		}
		return cleanSecret(path, string(text))
	}}
	if _, err := s.Read(); err != nil {
		return Secret{}, err
	}
	return s, nil
}

// SecretError returns why one of the configuration's secrets cannot be read now.
func (c *Config) SecretError() error { return firstError(c.secrets...) }

// SecretError returns why one of the webhook's secrets cannot be read now.
func (a Alerts) SecretError() error { return firstError(a.Token, a.Password, a.HMAC.Secret) }

func firstError(secrets ...Secret) error {
	for _, s := range secrets {
		if _, err := s.Read(); s.IsSet() && err != nil {
			return err
		}
	}
	return nil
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
