package main

import (
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"agentd/agent"
	"agentd/agent/config"
	"agentd/internal/scripted"
	"agentd/terminal"
)

//go:embed demo
var demoProject embed.FS

const demoTask = "make the failing test pass"

// demoScript goes in a circle until the guard blocks it, and then finds its way out.
func demoScript() []scripted.Reply {
	test := scripted.Bash("sh test.sh")
	return []scripted.Reply{
		test.Saying("I'll run the test to see how it fails."),
		test.Saying("It may be flaky. Let me run it again."),
		test, test,
		scripted.Read("total.sh").Saying("I was going in circles. The test fails every time, so the fault must be in total.sh."),
		scripted.Edit("total.sh", "sum=1", "sum=0").Saying("The sum starts at 1 instead of 0."),
		test,
		scripted.Say("Fixed: total() started its sum at 1. It starts at 0 now, and the test passes."),
	}
}

func demoCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "demo",
		Short: "Watch agentd repair a small project, with no key or network",
		Long: `Make a small broken project in a temporary folder and repair it. The loop, the
tools and the guard are the real ones. The model is scripted: its replies are built
in. Your settings and your sessions are not touched.`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			temp, err := os.MkdirTemp("", "agentd-demo-")
			if err != nil {
				return terminal.Failure(err)
			}
			defer os.RemoveAll(temp)
			dir := filepath.Join(temp, "project")
			files, err := fs.Sub(demoProject, "demo")
			if err = errors.Join(err, os.CopyFS(dir, files)); err != nil {
				return terminal.Failure(err)
			}

			model := &scripted.Model{}
			model.Play(demoScript()...)
			options := agent.Options{Transport: model, Settings: config.Sources{
				Env: config.Env{"PATH=" + os.Getenv("PATH"), "HOME=" + temp},
				Flags: map[string]any{
					"model.name": "scripted", "model.base_url": "http://scripted.invalid/v1", "permissions.allow": []any{"sh test.sh"}, "guard.limit": 3,
					"model.input_price": 0, "model.output_price": 0,
				},
			}}
			view := terminal.NewScreen()
			view.Say("The model in this demo is scripted. The loop, the tools and the guard are real.\nProject: " + dir)
			view.Prompt(demoTask)
			err = withAgent(dir, options, func(a *agent.Agent) error {
				return terminal.Drive(cmd.Context(), a, agent.Request{Prompt: demoTask}, view)
			})
			if err == nil {
				fmt.Println("\nTo use a model of your own, run: agentd setup")
			}
			return err
		},
	}
}
