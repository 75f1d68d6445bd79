package alert

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/flink-bp/flink-bp/bot/internal/config"
)

const signatureHeader = "X-Grafana-Alerting-Signature"

func sign(secret, text string) string {
	mac := hmac.New(sha256.New, []byte(secret))
	mac.Write([]byte(text))
	return fmt.Sprintf("%x", mac.Sum(nil))
}

func basic(credentials string) []string {
	return []string{"Authorization", "Basic " + base64.StdEncoding.EncodeToString([]byte(credentials))}
}

func TestCredentials(t *testing.T) {
	alert := body("firing", "job_id=a1")
	// The fake clock starts here.
	now := time.Date(2000, 1, 1, 0, 0, 0, 0, time.UTC)
	stamped := func(age time.Duration, secret, body string) []string {
		stamp := fmt.Sprint(now.Add(-age).Unix())
		return []string{"X-Time", stamp, signatureHeader, sign(secret, stamp+":"+body)}
	}
	all := config.Alerts{
		Token: config.NewSecret(token), Username: "grafana", Password: config.NewSecret("pw"),
		HMAC: config.AlertHMAC{Secret: config.NewSecret("key"), Header: signatureHeader, TimestampHeader: "X-Time"},
	}
	onlyHMAC := config.Alerts{HMAC: config.AlertHMAC{Secret: config.NewSecret("key"), Header: signatureHeader}}
	onlyToken := config.Alerts{Token: all.Token, HMAC: config.AlertHMAC{Header: signatureHeader}}
	for name, c := range map[string]struct {
		cfg     config.Alerts
		headers []string
		want    int
	}{
		"bearer":                    {all, []string{"Authorization", "Bearer " + token}, 202},
		"bearer in lower case":      {all, []string{"Authorization", "bearer  " + token}, 202},
		"basic":                     {all, basic("grafana:pw"), 202},
		"signed with a time":        {all, stamped(4*time.Minute, "key", alert), 202},
		"signed without":            {onlyHMAC, []string{signatureHeader, sign("key", alert)}, 202},
		"none":                      {all, nil, 401},
		"wrong token":               {all, []string{"Authorization", "Bearer " + token + "x"}, 401},
		"token without its scheme":  {all, []string{"Authorization", token}, 401},
		"wrong user":                {all, basic("admin:pw"), 401},
		"wrong password":            {all, basic("grafana:"), 401},
		"wrong key":                 {all, stamped(0, "other", alert), 401},
		"signature of another body": {all, stamped(0, "key", alert+" "), 401},
		"stale signature":           {all, stamped(6*time.Minute, "key", alert), 401},
		"signature from the future": {all, stamped(-6*time.Minute, "key", alert), 401},
		"time left out":             {all, []string{signatureHeader, sign("key", alert)}, 401},
		"empty token, none set":     {onlyHMAC, []string{"Authorization", "Bearer "}, 401},
		"empty password, none set":  {onlyToken, basic(":"), 401},
		"empty key, none set":       {onlyToken, []string{signatureHeader, sign("", alert)}, 401},
		"no secret at all":          {config.Alerts{}, []string{"Authorization", "Bearer "}, 404},
	} {
		t.Run(name, func(t *testing.T) {
			onRig(t, "", func(t *testing.T, s *rig) {
				s.cfg.Alerts = c.cfg
				assert.Equal(t, c.want, s.answer(request(alert, c.headers...)).Code)
				assert.Equal(t, c.want == http.StatusAccepted, len(s.queuedKeys()) == 1)
			})
		})
	}
}

func TestBadBodiesAreRefusedAndChangeNothing(t *testing.T) {
	const good = `{"status":"firing","labels":{"job_id":"a1"}}`
	onRig(t, "", func(t *testing.T, s *rig) {
		for _, c := range []struct {
			body string
			want int
			says string
		}{
			{"", 400, "unexpected end"},
			{"alerts=1", 400, "invalid character"},
			{"null", 400, `no "alerts"`},
			{"[]", 400, "cannot be a JSON array"},
			{`{"alerts":[]}`, 400, `no "alerts"`},
			{`{"alerts":{}}`, 400, "not a list"},
			{`{"alerts":[` + good, 400, "unexpected end"},
			{`{"alerts":[` + good + `]} {}`, 400, "after top-level"},
			{`{"alerts":[` + good + `,{"status":"firing"}]}`, 400, "alerts[1] has no labels"},
			{`{"alerts":[` + good + `,{"status":"ok","labels":{"a":"b"}}]}`, 400, "alerts[1]: status must be"},
			{`{"alerts":[{"status":"firing","labels":{"a":1}}]}`, 400, "cannot be a JSON number"},
			{`{"alerts":[{"startsAt":"today"}]}`, 400, "startsAt is not a time"},
			{`{"x":` + strings.Repeat("[", 20000), 400, "depth"},
			{`{"alerts":[` + strings.Repeat(good+",", maxAlerts) + good + `]}`, 413, "more than 5000 alerts"},
			{`{"alerts":[` + good + `]}` + strings.Repeat(" ", maxBody), 413, "over 8 MiB"},
		} {
			for _, length := range []int64{int64(len(c.body)), -1} {
				r := request(c.body, "Authorization", "Bearer "+token)
				r.ContentLength = length
				answer := s.answer(r)
				assert.Equal(t, c.want, answer.Code, "%.80s", c.body)
				assert.Contains(t, answer.Body.String(), c.says)
			}
		}
		assert.Empty(t, s.queuedKeys())
	})
}

func TestAFullQueueAnswers503AndTakesNoPartOfARequest(t *testing.T) {
	onRig(t, "", func(t *testing.T, s *rig) {
		s.fire(numbered(maxAlerts, "job_id=a1,n=%d")...)
		s.fire(numbered(maxQueued-maxAlerts-1, "job_id=a1,m=%d")...)
		two := body("firing", "job_id=b1", "job_id=c1")
		answer := s.post(two)
		assert.Equal(t, http.StatusServiceUnavailable, answer.Code)
		assert.NotEmpty(t, answer.Header().Get("Retry-After"))
		s.fire("job_id=a1,n=1", "job_id=a1,n=2")
		assert.Len(t, s.queuedKeys(), maxQueued-1, "repeats need no room")

		s.run()
		assert.Len(t, s.after(time.Second), maxQueued-1)
		assert.Equal(t, http.StatusAccepted, s.post(two).Code)
	})
}

func TestOnlyTheSendersOwnFloodMakesItWait(t *testing.T) {
	onRig(t, "", func(t *testing.T, s *rig) {
		for range 2 * requestBurst {
			s.answer(request("{}"))
		}
		for range requestBurst {
			require.Equal(t, http.StatusBadRequest, s.post("{}").Code)
		}
		assert.Equal(t, http.StatusServiceUnavailable, s.post(body("firing", "job_id=a1")).Code)
		time.Sleep(time.Second)
		s.fire("job_id=a1")
	})
}

func TestOnlyAlertsThatHaveAChannelAreAccepted(t *testing.T) {
	onRig(t, "routes: [{jobs: ['orders*'], channel: C0TEAM}]", func(t *testing.T, s *rig) {
		s.cfg.Channel = ""
		s.run()
		s.fire("job_id=a1", "job_name=orders_unknown")
		assert.Equal(t, http.StatusAccepted, s.post(body("resolved", "job_id=d1")).Code)
		for _, labels := range []string{"job_id=d1", "job_name=nothing", "no=job"} {
			assert.Equal(t, http.StatusUnprocessableEntity, s.post(body("firing", labels)).Code, labels)
		}
		mixed := s.post(body("firing", "job_id=d1", "job_id=a1,n=2"))
		assert.Equal(t, http.StatusUnprocessableEntity, mixed.Code)
		assert.Contains(t, mixed.Body.String(), `for alert "Slow" about "d1" (other alerts accepted: 1): set "channel"`)
		assert.ElementsMatch(t, []string{"prod/a1", "resolved", "prod/a1"}, s.after(time.Minute))

		s.change(func() { s.trouble["prod"] = "hangs" })
		assert.Equal(t, http.StatusServiceUnavailable, s.post(body("firing", "job_id=a1,n=3")).Code)
		s.fire("job_id=a1,job_name=orders_etl_v2_1")
	})
}
