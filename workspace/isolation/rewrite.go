package isolation

import (
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"agentd/internal/text"
	"agentd/workspace/paths"
)

// Without mounts, commands see the copy at its own path. This file mends what would then lead them back to the original.

// namesPaths reports whether an installed file is of a kind that has the project's absolute path: the
// launchers of a virtual environment or of pnpm, and the ways in which Python records an editable install.
func namesPaths(path string, info fs.FileInfo) bool {
	const largest = 1 << 20
	name := filepath.Base(path)
	folder := filepath.Base(filepath.Dir(path))
	isLauncher := slices.Contains([]string{"bin", "Scripts", ".bin"}, folder)
	isEditable := slices.Contains([]string{".pth", ".egg-link"}, filepath.Ext(name)) || strings.HasPrefix(name, "__editable__") || strings.HasPrefix(name, "_editable_impl_")
	return info.Size() <= largest && (isLauncher || isEditable || name == "pyvenv.cfg" || name == "direct_url.json")
}

func rewritePaths(content []byte, r paths.Relocation) []byte {
	if text.IsBinary(content) {
		return content
	}
	return []byte(text.ReplacePath(string(content), r.Original, r.Copy))
}

// redirect returns the text for the copy of a link in a folder of the original. One that leads into the
// original leads into the copy, and one that leaves it leads where it did.
func redirect(link, dir string, r paths.Relocation) string {
	if filepath.IsAbs(link) {
		if resolved := paths.Real(link); paths.Within(r.Original, resolved) && !paths.Within(r.Original, link) {
			link = resolved
		}
		return r.InCopy(link)
	}
	at := dir
	for step := range strings.SplitSeq(filepath.ToSlash(link), "/") {
		if at = filepath.Join(at, step); !paths.Within(r.Original, at) {
			return r.InCopy(filepath.Join(dir, link))
		}
	}
	return link
}
