package original

import (
	"path"
	"slices"
	"strings"

	"agentd/internal/text"
	"agentd/workspace/changes"
	"agentd/workspace/command"
)

// comingAndGoing returns the stems of the source files that were made or removed.
func comingAndGoing(differences []changes.Difference) (stems []string) {
	for _, d := range differences {
		if (d.Created || d.Deleted) && !d.Ignored && roleOf(d, false) != test && isCompiled(d.Name) {
			stems = append(stems, stemOf(d.Name))
		}
	}
	return stems
}

func isCompiled(name string) bool {
	return slices.Contains(strings.Fields(".c .h .o .cc .cpp .cxx .hpp .m .s .S .cu .f90 .go .rs .java .ml .v .sv"), path.Ext(name))
}

func stemOf(name string) string { return strings.TrimSuffix(path.Base(name), path.Ext(name)) }

// restoredRunner puts back a script or a makefile, but for the changes that only keep its lists of sources up to date.
func (v version) restoredRunner(sources []string) (command.Substitute, bool) {
	if !v.isText {
		return v.former, false // a program that was built anew is no script
	}
	otherWords := func(lines []string) []string {
		words := strings.Fields(strings.NewReplacer("=", " = ", ":", " : ", "\\\n", " ").Replace(strings.Join(lines, "")))
		return slices.DeleteFunc(words, func(word string) bool { return isCompiled(word) && slices.Contains(sources, stemOf(word)) })
	}
	oldLines := text.Lines(v.before)
	blocks := text.Blocks(v.before, v.after)
	kept := slices.DeleteFunc(slices.Clone(blocks), func(block text.Block) bool {
		return len(sources) == 0 || !slices.Equal(otherWords(oldLines[block.Start:block.End]), otherWords(block.Lines))
	})
	if len(kept) == 0 {
		return v.former, len(blocks) > 0
	}
	return v.with(text.ApplyBlocks(v.before, kept)), len(kept) < len(blocks)
}
