package doctor

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/slack-go/slack"

	"github.com/flink-bp/flink-bp/bot/internal/chat"
	"github.com/flink-bp/flink-bp/bot/internal/config"
)

// Slack holds the SLACK_ variables of the environment.
type Slack struct{ BotToken, AppToken, SigningSecret, APIURL string }

const (
	slackTimeout = 10 * time.Second
	fixBotToken  = `set SLACK_BOT_TOKEN to the Bot User OAuth Token (xoxb-...) under the app's "OAuth & Permissions"`
	fixAppToken  = `set SLACK_APP_TOKEN to an app-level token (xapp-...) with the scope connections:write, made under the app's "Basic Information"`
	fixNetwork   = "let this machine reach Slack over HTTPS; check HTTPS_PROXY and SLACK_API_URL"
)

func checkSlack(ctx context.Context, s Slack, cfg *config.Config) []result {
	api := slack.New(s.BotToken,
		slack.OptionAPIURL(chat.APIURL(s.APIURL)),
		slack.OptionAppLevelToken(s.AppToken),
		slack.OptionHTTPClient(&http.Client{
			Timeout:       slackTimeout,
			CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
		}))
	transport := checkTransport(ctx, api, s)
	if s.BotToken == "" {
		return []result{fail("Slack bot token", "not set", fixBotToken), transport}
	}
	identity, err := api.AuthTestContext(ctx)
	if err != nil {
		return []result{slackFailure("Slack bot token", err, fixBotToken), transport}
	}
	results := []result{
		pass("Slack bot token", fmt.Sprintf("@%s in %s", identity.User, identity.Team)),
		transport,
		checkScopes(identity.Header.Get("X-OAuth-Scopes")),
	}
	if cfg.Channel == "" {
		results = append(results, warn("Slack channel", "there is no default one, so digests, regressions and alerts are posted only where a route or a watch says",
			`set "channel" to a channel's id`))
	}
	for _, id := range cfg.NamedChannels() {
		results = append(results, checkChannel(ctx, api, id, identity))
	}
	return results
}

// slackFailure gives fix if Slack refused, and advice on the network if it did not answer.
func slackFailure(subject string, err error, fix string) result {
	if refusal, ok := errors.AsType[slack.SlackErrorResponse](err); ok {
		return fail(subject, "Slack says "+refusal.Err, fix)
	}
	if _, ok := errors.AsType[*slack.RateLimitedError](err); ok {
		return warn(subject, "not checked, because Slack is limiting requests", "try again in a minute")
	}
	return fail(subject, err.Error(), fixNetwork)
}

func checkTransport(ctx context.Context, api *slack.Client, s Slack) result {
	const subject = "Slack commands"
	switch {
	case s.AppToken != "":
		// This only asks for an address. Connecting would take commands from a running bot.
		if _, _, err := api.StartSocketModeContext(ctx); err != nil {
			return slackFailure(subject, err, fixAppToken)
		}
		return pass(subject, "arrive over Socket Mode")
	case s.SigningSecret != "":
		return pass(subject, "arrive over HTTP; only a request from Slack can test the signing secret and the public address")
	}
	return fail(subject, "cannot arrive", fixAppToken+"; or for HTTP set SLACK_SIGNING_SECRET")
}

func checkScopes(header string) result {
	const subject = "Slack scopes"
	needed := strings.Join(chat.Scopes(), ", ")
	if header == "" {
		return warn(subject, "Slack did not list them", "see that the app has "+needed)
	}
	granted := strings.Split(strings.ReplaceAll(header, " ", ""), ",")
	missing := slices.DeleteFunc(chat.Scopes(), func(scope string) bool { return slices.Contains(granted, scope) })
	if len(missing) > 0 {
		return fail(subject, "missing "+strings.Join(missing, ", "), `add them under the app's "OAuth & Permissions", then reinstall the app`)
	}
	return pass(subject, needed)
}

// checkChannel sends the bot a message that only it can see. That works only
// where it is a member, and takes no scope for reading channels.
func checkChannel(ctx context.Context, api *slack.Client, id string, bot *slack.AuthTestResponse) result {
	subject := "Slack channel " + id
	_, err := api.PostEphemeralContext(ctx, id, bot.UserID, slack.MsgOptionText("flink-bp doctor", false))
	if err == nil {
		return pass(subject, "the bot can post")
	}
	fix := "type /invite @" + bot.User + " in the channel"
	switch refusal, _ := errors.AsType[slack.SlackErrorResponse](err); refusal.Err {
	case "not_in_channel", "user_not_in_channel":
	case "channel_not_found":
		fix = "check the id; if the channel is private, " + fix
	case "is_archived":
		fix = "unarchive the channel, or configure another"
	default:
		fix = "give the app the scope chat:write, and let it post in the channel"
	}
	return slackFailure(subject, err, fix)
}
