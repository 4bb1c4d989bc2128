package terminal

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"runtime"

	"golang.org/x/term"

	"agentd/agent"
	"agentd/internal/text"
)

// LogIn has the user log in to an MCP server in their browser.
func LogIn(ctx context.Context, a *agent.Agent, name string) error {
	finding, err := a.LogIn(ctx, name, func(page string) {
		fmt.Printf("Log in at this page, in a browser on this machine:\n%s\n", text.Visible(page))
		openBrowser(page)
	})
	if err == nil {
		fmt.Println("Logged in.")
		err = finding.Err
	}
	switch {
	case ctx.Err() != nil:
		return ErrCancelled
	case err != nil:
		Complain(err.Error())
		return exitError{status: exitFailure}
	}
	fmt.Println(text.Visible(finding.Text) + ".")
	return nil
}

// LogOut deletes the user's login to an MCP server.
func LogOut(ctx context.Context, a *agent.Agent, name string) error {
	was, err := a.LogOut(ctx, name)
	if err != nil {
		return err
	}
	if was {
		fmt.Println("Logged out. The tokens are deleted here; to revoke them too, use your account at the service.")
	} else {
		fmt.Println("You were not logged in.")
	}
	return nil
}

// openBrowser ignores a failure, since the user has the address.
func openBrowser(page string) {
	var cmd *exec.Cmd
	switch browser := os.Getenv("BROWSER"); {
	case browser != "":
		cmd = exec.Command(browser, page)
	case !term.IsTerminal(int(os.Stdout.Fd())):
		return
	case runtime.GOOS == "darwin":
		cmd = exec.Command("open", page)
	case runtime.GOOS == "windows":
		cmd = exec.Command("rundll32", "url.dll,FileProtocolHandler", page)
	default:
		cmd = exec.Command("xdg-open", page)
	}
	if cmd.Start() == nil {
		_ = cmd.Process.Release()
	}
}
