package redact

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
	"DB_PASSWORD_PROD=%s",
	"PGPASSWORD=%s psql",
	"secretKeyBase64=%s",
	"'properties.ssl.keystore.key' = '%s'",
	"fs.azure.account.key.shop.blob.core.windows.net: %s",
	"-Djavax.net.ssl.trustStorePassword=%s",
	"<password>%s</password>",
	"&lt;password&gt;%s&lt;/password&gt;",
	"<name>fs.s3a.secret.key</name><value>%s</value>",
	`<property name="password" value="%s"/>`,
	`{"key":"db.pass","value":"%s"}`,
	"url=jdbc%%3Amysql%%3A%%2F%%2Fdb%%3Fuser%%3Da%%26password%%3D%s",
	"pwd={a;%s};encrypt=true",
	"password=a;%s",
	`props.put("password", "%s")`,
	`setPassword("%s")`,
	"密码：%s",
	"app:%s@tcp(db:3306)/orders",
	"curl -u app:%s https://db",
	"X-Api-Key: %s",
	"AIzaSyA0000000000000000000%s",
	"sk_live_00000000%s",
	"sk-proj-0000-%s",
	"glpat-00000000%s",
	"github_pat_0000_%s",
	"LTAI%s",
	"ak=a, sk=%s",
	"sshpass -p %s ssh db",
	"app/%s@//db:1521/XE",
}

const plantedSecret = "Zq7Wv3Kp9Xr2"

func TestSecretsKeepsWhatIsNoSecret(t *testing.T) {
	for _, text := range []string{
		"com.acme.Auth.getToken:113",
		"InvalidTokenException: it expired",
		"pekko.tcp://flink@10.0.0.1:6123/user/rpc/taskmanager_0",
		"http://host:8081/users/a@b",
		"GroupAggregate(groupBy=[token], select=[token, COUNT(*) AS n])",
		"Join(where=[(key = user_key)], partitionKey=[id])",
		"Basic authentication failed",
		"Source: tokens -> hash-password -> password_resets: Writer",
		"Token FlatMap -> Credential StuffingDetector (auth v2.1-rc1)",
		"vault-token.internal:8200 refused",
		"security.delegation.tokens.enabled: false, password.file=/run/pw, primary.key=id",
		"org.apache.hadoop.security.token.SecretManager$InvalidToken: token 1234 is expired",
		"the password is incorrect (using password)",
		"sk-orders-enrichment-pipeline-v2",
		"https://docs.example.com/d/1BxiMVs0XRA5nFMdKvBdBZjgmUUqptlbs74OgvE2upms/edit",
		"基站 <!channel> & a.b",
	} {
		assert.Equal(t, text, Secrets(text))
	}
	assert.Equal(t, "jdbc:mysql://***@db/a?password=***&ssl=true failed", Secrets("jdbc:mysql://u:p@db/a?password=p&ssl=true failed"))
	assert.Equal(t, "Calc(where=[(token = ***)], select=[a])", Secrets("Calc(where=[(token = 'x')], select=[a])"))
}

func TestSecretsInTheSentencesOfAnException(t *testing.T) {
	for _, form := range []string{"the password is %s", "storepass %s was refused", "密码为%s", "accessKeySecret -> %s"} {
		assert.Equal(t, fmt.Sprintf(form, Hidden), Full.Exception(fmt.Sprintf(form, plantedSecret)))
	}
	assert.Equal(t, "the password is incorrect", Full.Exception("the password is incorrect"))
}

// Whatever lines stand around it, a planted secret does not come through.
func FuzzSecrets(f *testing.F) {
	for i := range leaks {
		f.Add(uint(i), "java.io.IOException: cannot connect", "\tat a.B.c(B.java:1)")
	}
	f.Fuzz(func(t *testing.T, form uint, before, after string) {
		if strings.Contains(before+after, plantedSecret) {
			t.Skip()
		}
		text := before + "\n.\n" + fmt.Sprintf(leaks[form%uint(len(leaks))], plantedSecret) + "\n" + after
		got := Secrets(text)
		assert.NotContains(t, got, plantedSecret)
		assert.True(t, utf8.ValidString(got) || !utf8.ValidString(text))
	})
}

func BenchmarkRedact(b *testing.B) {
	const plan = "Join(joinType=[InnerJoin], where=[(order_id = id)], select=[order_id, %s, weight], leftInputSpec=[HasUniqueKey]) "
	const exception = `java.io.IOException: cannot write Order{id=7, to='a@b.io'} to 'shop.orders' at db:3306?password=x (2 tries) `
	for name, tc := range map[string]struct {
		text   string
		redact func(string) string
	}{
		"plan":              {fmt.Sprintf(plan, "account_id"), Redacted.Plan},
		"plan with a token": {fmt.Sprintf(plan, "token = 'x'"), Redacted.Plan},
		"exception":         {exception, Redacted.Exception},
	} {
		text := strings.Repeat(tc.text, 16)
		b.Run(name, func(b *testing.B) {
			b.SetBytes(int64(len(text)))
			for b.Loop() {
				tc.redact(text)
			}
		})
	}
}
