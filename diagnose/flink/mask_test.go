package flink

import (
	"fmt"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
)

// leaks are ways in which a secret turns up in exceptions and plans.
var leaks = []string{
	"jdbc:mysql://app:%s@db:3306/orders",
	"redis://:%s@cache:6379",
	"https://ann:p@%s/x@host/path",
	"https://%s@git.example.com/repo",
	"jdbc:postgresql://db/orders?user=app&password=%s&ssl=true",
	"jdbc:sqlserver://db;user=app;pwd=%s;encrypt=true",
	"jdbc:oracle:thin:app/%s@db:1521:orcl",
	"https://store.example.com/a?sv=1&sig=%s",
	"https://s3.example.com/a?X-Amz-Signature=%s",
	`PlainLoginModule required username="app" password="two words %s";`,
	`{"client_secret": "a\"%s"}`,
	`{\"apiKey\":\"%s\"}`,
	"'password' = 'it''s %s'",
	"password=&quot;%s&quot;",
	"properties.ssl.key.password: %s",
	"token:%s",
	"{s3.secret-key=a,%s, s3.path=b}",
	"basic.auth.user.info=app:%s",
	"Calc(where=[(api_token = _UTF-16LE'%s')])",
	"Calc(where=[=(password, '%s')])",
	"Sink(password=[a %s])",
	"CREATE USER a IDENTIFIED BY '%s'",
	"[--db-password, %s]",
	"Authorization: Negotiate %s",
	"sent Bearer %s",
	"-----BEGIN RSA PRIVATE KEY-----\n%s\n-----END RSA PRIVATE KEY-----",
	"eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiIxIn0.%s",
	"xoxb-1-%s",
	"https://hooks.slack.com/services/T0/B0/%s",
}

const plantedSecret = "Zq7Wv3Kp9Xr2"

func TestMaskKeepsWhatIsNoSecret(t *testing.T) {
	for _, text := range []string{
		"com.acme.Auth.getToken:113",
		"InvalidTokenException: it expired",
		"pekko.tcp://flink@10.0.0.1:6123/user/rpc/taskmanager_0",
		"http://host:8081/users/a@b",
		"GroupAggregate(groupBy=[token], select=[token, COUNT(*) AS n])",
		"Join(where=[(key = user_key)], partitionKey=[id])",
		"Basic authentication failed",
		"基站 <!channel> & a.b",
	} {
		assert.Equal(t, text, Mask(text))
	}
	assert.Equal(t, "jdbc:mysql://***@db/a?password=***&ssl=true failed", Mask("jdbc:mysql://u:p@db/a?password=p&ssl=true failed"))
	assert.Equal(t, "Calc(where=[(token = ***)], select=[a])", Mask("Calc(where=[(token = 'x')], select=[a])"))
}

// Whatever lines stand around it, a planted secret does not come through.
func FuzzMask(f *testing.F) {
	for i := range leaks {
		f.Add(uint(i), "java.io.IOException: cannot connect", "\tat a.B.c(B.java:1)")
	}
	f.Fuzz(func(t *testing.T, form uint, before, after string) {
		if strings.Contains(before+after, plantedSecret) {
			t.Skip()
		}
		text := before + "\n.\n" + fmt.Sprintf(leaks[form%uint(len(leaks))], plantedSecret) + "\n" + after
		got := Mask(text)
		assert.NotContains(t, got, plantedSecret)
		assert.True(t, utf8.ValidString(got) || !utf8.ValidString(text))
	})
}

func BenchmarkMask(b *testing.B) {
	const plan = "Join(joinType=[InnerJoin], where=[(order_id = id)], select=[order_id, %s, weight], leftInputSpec=[JoinKeyContainsUniqueKey]) "
	for name, column := range map[string]string{"plain": "account_id", "suspect": "token"} {
		text := strings.Repeat(fmt.Sprintf(plan, column), 16)
		b.Run(name, func(b *testing.B) {
			b.SetBytes(int64(len(text)))
			for b.Loop() {
				Mask(text)
			}
		})
	}
}
