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
	fixAppToken  = `set SLACK_APP_TOKEN to an app-level token (xapp-...) with the scope connections:write, ` +
		`made under the app's "Basic Information"`
	fixNetwork = "let this machine reach Slack over HTTPS; check HTTPS_PROXY and SLACK_API_URL"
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
		checkScopes(chat.GrantedScopes(identity.Header)),
	}
	if cfg.Channel == "" {
		results = append(results, warn("Slack channel",
			"there is no default one, so a job without a route or a watcher gets no incidents, "+
				"and its alerts are refused",
			`set "channel" to a channel's id`))
	}
	for _, id := range cfg.NamedChannels() {
		results = append(results, checkChannel(ctx, api, id, identity.User))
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
		return pass(subject,
			"arrive over HTTP; only a request from Slack can test the signing secret and the public address")
	}
	return fail(subject, "cannot arrive", fixAppToken+"; or for HTTP set SLACK_SIGNING_SECRET")
}

// checkScopes only warns of an optional scope, so that an app that was installed
// from an earlier manifest passes.
func checkScopes(granted []string) result {
	const subject = "Slack scopes"
	const fix = `paste the manifest from deploy/ under the app's "App Manifest", which also adds the events ` +
		"that go with the scopes; then reinstall the app"
	var all, required, optional []string
	for _, scope := range chat.Scopes() {
		all = append(all, scope.Name)
		switch {
		case slices.Contains(granted, scope.Name):
		case scope.Without == "":
			required = append(required, scope.Name)
		default:
			optional = append(optional, fmt.Sprintf("%s (%s)", scope.Name, scope.Without))
		}
	}
	switch {
	case granted == nil:
		return warn(subject, "Slack did not list them", "see that the app has "+strings.Join(all, ", "))
	case len(required) > 0:
		return fail(subject, "missing "+strings.Join(required, ", "), fix)
	case len(optional) > 0:
		return warn(subject, "missing "+strings.Join(optional, ", "), fix)
	}
	return pass(subject, strings.Join(all, ", "))
}

func checkChannel(ctx context.Context, api *slack.Client, id, botName string) result {
	subject, invite := "Slack channel "+id, "type /invite @"+botName+" in the channel"
	channel, err := api.GetConversationInfoContext(ctx, &slack.GetConversationInfoInput{ChannelID: id})
	refusal, _ := errors.AsType[slack.SlackErrorResponse](err)
	switch {
	case refusal.Err == "missing_scope":
		return warn(subject, "not checked, because the app may not look it up", "see that the bot is a member: "+invite)
	case err != nil:
		return slackFailure(subject, err, "check the id; if the channel is private, "+invite)
	case channel.IsArchived:
		return fail(subject, "it is archived", "unarchive the channel, or configure another")
	case !channel.IsMember && !channel.IsIM:
		return fail(subject, "the bot is not a member", invite)
	case channel.IsExtShared:
		return warn(subject,
			"it is shared with another organization, whose members can ask about every job that it sees",
			`limit it under "channels" in the configuration`)
	}
	return pass(subject, "the bot is a member")
}
