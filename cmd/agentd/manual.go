package main

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"agentd/agent/config"
	"agentd/terminal"
)

func schemaCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "schema",
		Short:   "Print a JSON Schema for the settings",
		Long:    "Print a JSON Schema for config.toml and .agentd.toml, with which an editor can\ncomplete and check them.",
		Example: "  agentd schema > ~/.config/agentd/settings.schema.json",
		Args:    cobra.NoArgs,
		RunE:    func(*cobra.Command, []string) error { return terminal.PrintDocument(string(config.Schema()) + "\n") },
	}
}

func manualCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "manual",
		Short:   "Print the manual page, for man",
		Example: "  agentd manual > ~/.local/share/man/man1/agentd.1",
		Args:    cobra.NoArgs,
		RunE:    func(cmd *cobra.Command, _ []string) error { return terminal.PrintDocument(manual(cmd.Root())) },
	}
}

// manual returns one page in roff for all commands. Cobra's own generator makes a page for
// each, and would add a Markdown parser to every start.
func manual(root *cobra.Command) string {
	var p page
	fmt.Fprintf(&p, ".TH AGENTD 1 %q %q\n.nh\n.ad l\n", commitDate(), "agentd "+release)
	p.put(".SH NAME", "agentd - "+strings.ToLower(root.Short[:1])+root.Short[1:])
	p.put(".SH SYNOPSIS", "agentd [COMMAND] [flags]")
	p.put(".SH DESCRIPTION", root.Long)
	p.example(root.Example)
	root.Flags().VisitAll(p.flag)
	p.WriteString(".SH COMMANDS\n")
	p.commands(root)
	p.WriteString(".SH ENVIRONMENT\n")
	p.item("AGENTD_PROVIDER, AGENTD_MODEL, AGENTD_BASE_URL, AGENTD_API_KEY", "the model and its key, in place of what the settings say")
	p.item("AGENTD_CONFIG, AGENTD_STATE_DIR", "other places for your settings and your sessions")
	p.item("AGENTD_LOG", "a file for a diagnostic log")
	p.WriteString(".SH FILES\n")
	p.item("~/.config/agentd/config.toml", "your settings; `agentd schema` has every key")
	p.item(".agentd.toml", "a workspace's settings")
	p.item(".mcp.json", "a workspace's MCP servers")
	p.item("~/.local/state/agentd", "the stored sessions, and the copies that isolated runs work in")
	return p.String()
}

type page struct{ strings.Builder }

var roff = strings.NewReplacer(`\`, `\e`, "-", `\-`, "'", `\(aq`, "`", `\(ga`, `"`, `\(dq`, "~", `\(ti`, "…", "...")

// put writes a request, and text in which nothing is taken for one.
func (p *page) put(request, text string) {
	p.WriteString(request + "\n")
	for line := range strings.SplitSeq(text, "\n") {
		p.WriteString(`\&` + roff.Replace(line) + "\n")
	}
}

func (p *page) item(name, meaning string) {
	p.put(".TP\n.B "+roff.Replace(name), meaning)
}

func (p *page) example(text string) {
	if text != "" {
		p.put(".PP\n.nf", text)
		p.WriteString(".fi\n")
	}
}

func (p *page) commands(parent *cobra.Command) {
	for _, cmd := range parent.Commands() {
		if !cmd.IsAvailableCommand() {
			continue
		}
		request := ".SS " + roff.Replace(parent.CommandPath()+" "+cmd.Use)
		for paragraph := range strings.SplitSeq(cmp.Or(strings.TrimSpace(cmd.Long), cmd.Short+"."), "\n\n") {
			p.put(request, paragraph)
			request = ".PP"
		}
		p.example(cmd.Example)
		cmd.Flags().VisitAll(p.flag)
		if cmd.Name() != "completion" { // each shell's --help is a page of its own
			p.commands(cmd)
		}
	}
}

func (p *page) flag(f *pflag.Flag) {
	if f.Hidden || f.Name == "help" {
		return
	}
	value, usage := pflag.UnquoteUsage(f)
	name := strings.TrimSpace("--" + f.Name + " " + value)
	if f.Shorthand != "" {
		name = "-" + f.Shorthand + ", " + name
	}
	if !slices.Contains([]string{"", "0", "0s", "false", "true", "[]"}, f.DefValue) {
		usage += fmt.Sprintf(" (default %q)", f.DefValue)
	}
	p.item(name, usage)
}
