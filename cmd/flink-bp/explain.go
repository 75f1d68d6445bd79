package main

import (
	"errors"
	"fmt"
	"io"
	"strings"
	"text/tabwriter"

	"github.com/flink-bp/flink-bp/diagnose"
	"github.com/flink-bp/flink-bp/diagnose/rules"
	"github.com/flink-bp/flink-bp/docs"
)

type explainCmd struct {
	Rule []string `arg:"" optional:"" help:"A rule's id, such as skew/hot-key. Without one, all rules are listed."`
}

func (c *explainCmd) Run(con *console) error {
	lang := string(con.words.Lang())
	if len(c.Rule) == 0 {
		return listRules(con.out, rules.IDs(), lang)
	}
	typed := strings.Join(c.Rule, " ")
	id, near := docs.FindRule(typed)
	page, ok := docs.RulePage(id, lang)
	if ok {
		_, err := io.WriteString(con.out, terminalOf(con.out).Page(page))
		return err
	}
	var message strings.Builder
	fmt.Fprintln(&message, con.words.Say(diagnose.NewNote("cli.no-such-rule",
		diagnose.Text("rule", typed), diagnose.Exact("near", len(near)))))
	if err := listRules(&message, near, lang); err != nil {
		return err
	}
	return errors.New(strings.TrimSpace(message.String()))
}

func listRules(out io.Writer, ids []diagnose.RuleID, lang string) error {
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	for _, id := range ids {
		fmt.Fprintf(table, "%s\t%s\n", id, docs.RuleTitle(id, lang))
	}
	return table.Flush()
}
