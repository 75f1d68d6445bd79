package chat

import (
	"errors"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/flink-bp/flink-bp/bot/internal/slacktest"
)

var ops = Ref{Channel: slacktest.Channel}

// onFakeClock runs a test whose waits take no time.
func onFakeClock(t *testing.T, test func(*testing.T, *slacktest.Server, *Client)) {
	synctest.Test(t, func(t *testing.T) {
		slack := slacktest.NewInMemory(t)
		test(t, slack, New(Options{Token: slacktest.BotToken, APIURL: slack.APIURL(), Transport: slack}))
	})
}

func TestAnyMessageIsAcceptedAndPingsNobody(t *testing.T) {
	slack := slacktest.NewInMemory(t)
	c := New(Options{Token: slacktest.BotToken, APIURL: slack.APIURL(), Transport: slack, Unpaced: true})
	piece := rapid.SampledFrom([]string{"a", " ", "\n", "&", "<!here>", "<@U1>", "@channel", "```", "*", "订", "😀", "\xff", `"`})
	outside := rapid.Custom(func(t *rapid.T) string {
		text := strings.Join(rapid.SliceOfN(piece, 0, 6).Draw(t, "pieces"), "")
		return strings.Repeat(text, rapid.SampledFrom([]int{1, 1, 1, 30, 400}).Draw(t, "times"))
	})
	markup := rapid.SampledFrom([]func(string) Text{Plain, Bold, Code, Pre})
	rapid.Check(t, func(t *rapid.T) {
		m := Say("title")
		for range rapid.SampledFrom([]int{1, 3, 55}).Draw(t, "blocks") {
			m = m.Add(markup.Draw(t, "markup")(outside.Draw(t, "text")))
		}
		for range rapid.IntRange(0, 3).Draw(t, "controls") {
			control := Control{Label: outside.Draw(t, "label"), Action: "same"}
			for i := range rapid.SampledFrom([]int{0, 2, 120}).Draw(t, "options") {
				control.Options = append(control.Options, Option{"<!here> & more", fmt.Sprint(i)})
			}
			m = m.With(control)
		}
		slack.Forget()
		_, err := c.Post(t.Context(), ops, m)
		require.NoError(t, err)
		assert.Empty(t, slack.Messages()[0].Pings)
		assert.Len(t, slack.Messages()[0].Controls(), len(m.Controls))
	})
}

func TestALongMessageIsCutWithANoteOrSpreadOverPages(t *testing.T) {
	onFakeClock(t, func(t *testing.T, slack *slacktest.Server, c *Client) {
		m := Message{Cut: "there is more"}.Add(Pre(strings.Repeat("a -> b\n", 3000))).With(Control{Label: "Go", Action: "go"})
		_, err := c.Post(t.Context(), ops, m)
		require.NoError(t, err)
		cut := slack.Messages()[0]
		assert.True(t, strings.HasSuffix(cut.Text, "```\nthere is more"))
		assert.Equal(t, []string{"Go"}, cut.Controls())

		lines := 0
		for _, page := range m.Pages() {
			assert.Len(t, page.Pages(), 1)
			for _, b := range page.Blocks {
				assert.Equal(t, 2, strings.Count(string(b.Text), "```"))
				lines += strings.Count(string(b.Text), "a -&gt; b\n")
			}
		}
		assert.Equal(t, 3000, lines)
	})
}

func TestPostsArePacedPerChannelAfterABurst(t *testing.T) {
	onFakeClock(t, func(t *testing.T, slack *slacktest.Server, c *Client) {
		slack.LimitPosts(channelPosts.burst)
		start := time.Now()
		for i := range 20 {
			_, err := c.Post(t.Context(), ops, Say("hello"))
			require.NoError(t, err)
			assert.Equal(t, time.Duration(max(0, i+1-channelPosts.burst))*time.Second, time.Since(start))
		}
		_, err := c.Post(t.Context(), Ref{Channel: "C0OTHER"}, Say("hello"))
		require.NoError(t, err)
		assert.Equal(t, 12*time.Second, time.Since(start), "another channel does not wait")
		assert.Equal(t, 21, slack.Calls(methodPost), "none was refused")
	})
}

func TestACommandGoesAheadOfABacklogOfBackgroundPosts(t *testing.T) {
	onFakeClock(t, func(t *testing.T, slack *slacktest.Server, c *Client) {
		var storm sync.WaitGroup
		for range 100 {
			storm.Go(func() {
				_, err := c.Background().Post(t.Context(), ops, Say("alert"))
				assert.NoError(t, err)
			})
		}
		time.Sleep(10 * time.Second)
		start := time.Now()
		for i := range 4 {
			_, err := c.Post(t.Context(), ops, Say("answer"))
			require.NoError(t, err)
			assert.LessOrEqual(t, time.Since(start), time.Duration(max(0, i-1))*time.Second)
		}
		storm.Wait()
		assert.Len(t, slack.Messages(), 104)
	})
}

func TestACrowdOfCommandsSilencesNoAlert(t *testing.T) {
	onFakeClock(t, func(t *testing.T, slack *slacktest.Server, c *Client) {
		slack.LimitPosts(channelPosts.burst)
		var crowd sync.WaitGroup
		for range 200 {
			crowd.Go(func() {
				_, err := c.Post(t.Context(), ops, Say("answer"))
				assert.NoError(t, err)
			})
		}
		time.Sleep(time.Second)
		for range 5 {
			start := time.Now()
			_, err := c.Background().Post(t.Context(), ops, Say("alert"))
			require.NoError(t, err)
			assert.InDelta(t, 6, time.Since(start).Seconds(), 1)
		}
		crowd.Wait()
		assert.Equal(t, 205, slack.Calls(methodPost), "none was refused")
	})
}

func TestRetryAfterIsObeyed(t *testing.T) {
	onFakeClock(t, func(t *testing.T, slack *slacktest.Server, c *Client) {
		at, err := c.Post(t.Context(), ops, Say("first"))
		require.NoError(t, err)
		slack.Inject(methodUpdate, slacktest.Fault{Status: http.StatusTooManyRequests, RetryAfter: 30, Times: 8})
		start := time.Now()
		require.NoError(t, c.Update(t.Context(), at, Say("second")))
		assert.Equal(t, 8*30*time.Second, time.Since(start))
		assert.Equal(t, "second", slack.Messages()[0].Text)
	})
}

func TestFailuresAreRetriedOnlyIfTheyMayPass(t *testing.T) {
	for _, c := range []struct {
		fault slacktest.Fault
		kind  error
		tries int
		ready bool
	}{
		{slacktest.Fault{Status: 503, Times: 2}, nil, 3, true},
		{slacktest.Fault{Status: 429, Times: 1}, nil, 2, true},
		{slacktest.Fault{Code: "internal_error", Times: 1}, nil, 2, true},
		{slacktest.Fault{Times: 1}, nil, 2, true},
		{slacktest.Fault{Status: 500}, ErrUnavailable, maxTries, false},
		{slacktest.Fault{Status: 429, RetryAfter: 86400}, ErrUnavailable, 1, false},
		{slacktest.Fault{Code: "token_revoked"}, ErrToken, 1, false},
		{slacktest.Fault{Code: "is_archived"}, ErrCannotPost, 1, true},
		{slacktest.Fault{Code: "no_permission"}, ErrCannotPost, 1, true},
		{slacktest.Fault{Code: "team_added_to_org"}, ErrUnavailable, maxTries, false},
		{slacktest.Fault{Code: "not_invented_yet", Times: 1}, nil, 2, true},
		{slacktest.Fault{Code: "not_invented_yet"}, ErrCannotPost, maxUnknownTries, true},
		{slacktest.Fault{Code: "restricted_action_read_only_channel"}, ErrCannotPost, 1, true},
	} {
		t.Run(fmt.Sprintf("%+v", c.fault), func(t *testing.T) {
			onFakeClock(t, func(t *testing.T, slack *slacktest.Server, client *Client) {
				require.NoError(t, client.Check(t.Context()))
				slack.Inject(methodPost, c.fault)
				_, err := client.Post(t.Context(), ops, Say("hello"))
				assert.ErrorIs(t, err, c.kind)
				assert.Equal(t, c.tries, slack.Calls(methodPost))
				assert.Equal(t, c.ready, client.Ready() == nil)
			})
		})
	}
}

func TestRefusedBlocksFallBackToText(t *testing.T) {
	onFakeClock(t, func(t *testing.T, slack *slacktest.Server, c *Client) {
		m := Say(Plain("@here a & b"), "second").With(Control{Label: "Go", Action: "go"})
		at, err := c.Post(t.Context(), ops, Say("old").With(m.Controls...))
		require.NoError(t, err)
		slack.Inject(methodUpdate, slacktest.Fault{Code: "invalid_blocks", Times: 1})
		slack.Inject(slacktest.ResponseURL, slacktest.Fault{Status: 404, Code: "invalid_blocks", Times: 1})
		require.NoError(t, c.Update(t.Context(), at, m))
		require.NoError(t, c.Respond(t.Context(), slack.NewResponseURL(slacktest.PeopleDM), m))
		require.Len(t, slack.Messages(), 2)
		for _, got := range slack.Messages() {
			assert.Equal(t, "@\u200bhere a &amp; b\nsecond", got.Text)
			assert.Empty(t, got.Controls())
			assert.Empty(t, got.Pings)
		}
	})
}

func TestARefusedLinkCostsNoOtherButton(t *testing.T) {
	onFakeClock(t, func(t *testing.T, slack *slacktest.Server, c *Client) {
		slack.Inject(methodPost, slacktest.Fault{Code: "invalid_blocks", Times: 1})
		m := Say("report").With(Control{Label: "Go", Action: "go"}, Control{Label: "Open", URL: "http://flink_rest:8081"})
		_, err := c.Post(t.Context(), ops, m)
		require.NoError(t, err)
		assert.Equal(t, []string{"Go"}, slack.Messages()[0].Controls())
	})
}

func TestPutPostsAnewWhenAnEditKeepsFailingWithAnUnknownCode(t *testing.T) {
	onFakeClock(t, func(t *testing.T, slack *slacktest.Server, c *Client) {
		first, err := c.Post(t.Context(), ops, Say("first"))
		require.NoError(t, err)
		slack.Inject(methodUpdate, slacktest.Fault{Code: "not_invented_yet"})
		_, err = c.Put(t.Context(), ops, first.TS, Say("second"))
		require.NoError(t, err)
		assert.Equal(t, "second", slack.Roots(ops.Channel)[1].Text)
	})
}

func TestPutPostsAnewWhenTheMessageWasDeleted(t *testing.T) {
	onFakeClock(t, func(t *testing.T, slack *slacktest.Server, c *Client) {
		first, err := c.Put(t.Context(), ops, "", Say("first"))
		require.NoError(t, err)
		slack.Delete(slack.Messages()[0])
		second, err := c.Put(t.Context(), ops, first.TS, Say("second"))
		require.NoError(t, err)
		assert.NotEqual(t, first, second)
		assert.Equal(t, "second", slack.Roots(ops.Channel)[0].Text)
	})
}

func TestUploadSharesFilesInOneMessageDespiteAFailedTransfer(t *testing.T) {
	onFakeClock(t, func(t *testing.T, slack *slacktest.Server, c *Client) {
		root, err := c.Post(t.Context(), ops, Say("root"))
		require.NoError(t, err)
		slack.Inject(slacktest.UploadBytes, slacktest.Fault{Status: 502, Times: 1})
		require.NoError(t, c.Upload(t.Context(), root,
			File{Name: "a.png", Title: "A", Alt: strings.Repeat("图", 2000), Data: []byte("aaa")},
			File{Name: "b.png", Title: "B", Data: []byte("b")}))
		shared := slack.Messages()[1]
		assert.Equal(t, root.TS, shared.Thread)
		require.Len(t, shared.Files, 2)
		assert.Equal(t, []byte("aaa"), shared.Files[0].Data)
	})
}

type unplugged struct{}

func (unplugged) RoundTrip(*http.Request) (*http.Response, error) { return nil, errors.New("no route") }

func TestErrorsDoNotQuoteTheResponseURL(t *testing.T) {
	c := New(Options{Transport: unplugged{}, Unpaced: true})
	err := c.Respond(t.Context(), "http://slack.invalid/respond/secret", Say("hello"))
	assert.EqualError(t, err, "Slack response_url: network: no route")
}
