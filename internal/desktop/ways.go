package desktop

import (
	"slices"
	"strings"

	"agentd/internal/environ"
)

// A way is one program's command for a notification. The text is never a part of a script.
type way struct {
	program string
	args    []string
	env     []string
}

// waysOn returns the ways of a system, the best first. It returns none without a sign of a desktop.
func waysOn(system string, env []string, title, body string) []way {
	hasAny := func(names ...string) bool {
		return slices.ContainsFunc(names, func(name string) bool { return environ.Get(env, name) != "" })
	}
	switch {
	case system == "darwin" && hasAny("XPC_SERVICE_NAME", "__CFBundleIdentifier"):
		return []way{appleScript(title, body)}
	case system == "windows" && hasAny("SESSIONNAME", "USERDOMAIN"):
		return []way{toast(title, body)}
	case system == "darwin", system == "windows":
		return nil
	case hasAny("WSL_DISTRO_NAME"): // it has a DISPLAY, and nothing that shows notifications there
		return []way{toast(title, body)}
	case hasAny("DBUS_SESSION_BUS_ADDRESS", "WAYLAND_DISPLAY", "DISPLAY"):
		return []way{notifySend(title, body), gdbus(title, body)}
	}
	return nil
}

// withoutMarkup is for the body of a freedesktop.org notification, which is a kind of HTML. Its title is not.
func withoutMarkup(body string) string {
	return strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;").Replace(body)
}

func notifySend(title, body string) way {
	body = strings.ReplaceAll(withoutMarkup(body), `\`, `\\`) // it expands escapes there, as C does
	return way{program: "notify-send", args: []string{"--app-name=agentd", "--", title, body}}
}

// gdbus comes with GLib, and so is on most desktops that lack notify-send.
func gdbus(title, body string) way {
	quoted := func(s string) string { return `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(s) + `"` }
	return way{program: "gdbus", args: []string{
		"call", "--session", "--dest=org.freedesktop.Notifications", "--object-path=/org/freedesktop/Notifications",
		"--method=org.freedesktop.Notifications.Notify",
		`"agentd"`, "uint32 0", `""`, quoted(title), quoted(withoutMarkup(body)), "@as []", "@a{sv} {}", "int32 -1",
	}}
}

func appleScript(title, body string) way {
	return way{program: "osascript", args: []string{
		"-e", "on run argv",
		"-e", "display notification (item 2 of argv) with title (item 1 of argv)",
		"-e", "end run",
		"--", title, body,
	}}
}

// toastScript speaks as PowerShell, since Windows shows toasts only for a program that it has registered.
const toastScript = `$manager = [Windows.UI.Notifications.ToastNotificationManager, Windows.UI.Notifications, ContentType = WindowsRuntime]; ` +
	`$xml = $manager::GetTemplateContent('ToastText02'); ` +
	`$lines = $xml.GetElementsByTagName('text'); ` +
	`$lines.Item(0).InnerText = $env:AGENTD_TITLE; ` +
	`$lines.Item(1).InnerText = $env:AGENTD_BODY; ` +
	`$manager::CreateToastNotifier('{1AC14E77-02E7-4E5D-B744-2EB1AE5198B7}\WindowsPowerShell\v1.0\powershell.exe').Show([Windows.UI.Notifications.ToastNotification]::new($xml))`

func toast(title, body string) way {
	return way{
		program: "powershell.exe",
		args:    []string{"-NoProfile", "-NonInteractive", "-Command", toastScript},
		env:     []string{"AGENTD_TITLE=" + title, "AGENTD_BODY=" + body, "WSLENV=AGENTD_TITLE:AGENTD_BODY"},
	}
}
