package main

import (
	"bufio"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	. "agentd/internal/scripted"
	"agentd/test/rig"
	"agentd/workspace"
)

// A smallDisk is a file system in place of one of a project's folders. It is in a mount namespace,
// which a process holds open and agentd joins.
type smallDisk struct {
	t       *testing.T
	project *rig.Project
	holder  string // its process id
	folder  string // as this process reaches it
}

func mountSmallDisk(t *testing.T, p *rig.Project, folder string) *smallDisk {
	rig.Require(t, workspace.Enforced().Namespaces, "a file system cannot be mounted here")
	rig.Need(t, "nsenter")
	rig.Must(t, os.MkdirAll(folder, 0o700))
	holder := exec.Command(rig.Need(t, "unshare"), "--map-root-user", "--mount", "sh", "-ec", `mount -t tmpfs -o size=16m,mode=700 small "$0"; echo; read _`, folder)
	input, _ := holder.StdinPipe()
	output, _ := holder.StdoutPipe()
	rig.Must(t, holder.Start())
	t.Cleanup(func() {
		_ = input.Close()
		_ = holder.Wait()
	})
	_, err := bufio.NewReader(output).ReadByte()
	rig.Must(t, err)
	d := &smallDisk{t: t, project: p, holder: fmt.Sprint(holder.Process.Pid)}
	d.folder = d.reach(folder)
	return d
}

// reach returns the path by which this process sees what agentd sees at another.
func (d *smallDisk) reach(path string) string { return filepath.Join("/proc", d.holder, "root", path) }

func (d *smallDisk) agentd(args ...string) outcome {
	var stdout, stderr strings.Builder
	enter := []string{"--target", d.holder, "--user", "--mount", "--preserve-credentials", "sh", "-c", `cd "$0" && exec "$@"`, d.dir(), rig.Program()}
	cmd := exec.CommandContext(d.t.Context(), "nsenter", append(enter, args...)...)
	cmd.Env, cmd.Stdout, cmd.Stderr = d.project.Env, &stdout, &stderr
	_ = cmd.Run()
	return outcome{cmd.ProcessState.ExitCode(), stdout.String(), stderr.String()}
}

// dir returns the workspace as agentd sees it.
func (d *smallDisk) dir() string { return filepath.Join(d.project.Root, "project") }

// leaveRoom shrinks or grows the disk until so many KiB are free.
func (d *smallDisk) leaveRoom(kib int) {
	var stat syscall.Statfs_t
	rig.Must(d.t, syscall.Statfs(d.folder, &stat))
	size := int(stat.Blocks-stat.Bfree)*int(stat.Bsize) + kib<<10
	remount := exec.Command("nsenter", "--target", d.holder, "--user", "--mount", "--preserve-credentials",
		"mount", "--options-mode=ignore", "-o", fmt.Sprint("remount,size=", size), strings.TrimPrefix(d.folder, d.reach("")))
	if output, err := remount.CombinedOutput(); err != nil {
		d.t.Fatalf("%v: %s", err, output)
	}
}

const plenty = 16 << 10 // KiB

// expectFullDisk fails the test unless a failure names its cause.
func expectFullDisk(t *testing.T, got outcome) {
	t.Helper()
	said := got.stdout + got.stderr
	isClear := strings.Contains(said, "disk is full") || strings.Contains(said, "no space left") || strings.Contains(said, "no room")
	if got.status <= 0 || !isClear {
		t.Errorf("exit status %d, and the cause is not clear from:\n%s", got.status, said)
	}
}

func TestACopyThatDoesNotFitLeavesNothing(t *testing.T) {
	p := newAutoProject(t)
	disk := mountSmallDisk(t, p, p.State)
	for i := range 8 {
		p.Write(fmt.Sprint("file", i), strings.Repeat("a line\n", 10_000))
	}
	before := treeOf(t, p.Dir)
	succeed(t, disk.agentd("run", "a task that makes the store"))

	var got outcome
	var said string
	for room := 0; room < plenty; room += 150 {
		disk.leaveRoom(room)
		p.Model.Play()
		if got = disk.agentd("run", "--isolated", "the task"); got.status == 0 {
			break
		}
		expectFullDisk(t, got)
		said += got.stderr
		if strings.Contains(disk.agentd("sessions", "--json").stdout, `"copy"`) {
			break // the copy did fit, and its run did not
		}
		left, _ := filepath.Glob(filepath.Join(disk.folder, "isolated", "*"))
		rig.Equal(t, left, nil)
	}
	rig.Contains(t, said, "there is no room for a copy of the workspace", "agentd discard")

	disk.leaveRoom(plenty)
	p.Model.Play(Write("added", "new\n"))
	succeed(t, disk.agentd("run", "--resume", "last", "go on"))
	treeOf(t, p.Dir).expectOneOf(t, before)
	rig.Equal(t, disk.agentd("apply").stdout, "Applied \"the task\".\n  wrote added\n")
}

// applyWithLittleRoom tries again with more room each time, until the apply is through. One undo then takes all of it back.
func applyWithLittleRoom(t *testing.T, disk *smallDisk, old, merged tree, rooms ...int) {
	dir := disk.reach(disk.dir())
	wasPartial := false
	for _, room := range rooms {
		disk.leaveRoom(room)
		got := disk.agentd("apply")
		if got.status == 0 {
			break
		}
		expectFullDisk(t, got)
		left := treeOf(t, dir)
		left.expectOneOf(t, old, merged)
		wasPartial = wasPartial || left["deleted"] == ""
	}
	rig.Equal(t, wasPartial, true)
	disk.leaveRoom(plenty)
	succeed(t, disk.agentd("apply"))
	treeOf(t, dir).expectOneOf(t, merged)
	succeed(t, disk.agentd("undo"))
	treeOf(t, dir).expectOneOf(t, old)
}

func TestAnApplyOutlastsAFullStateFolder(t *testing.T) {
	p := newAutoProject(t)
	disk := mountSmallDisk(t, p, p.State)
	old, merged := divergeFromACopy(t, p, disk.agentd)
	applyWithLittleRoom(t, disk, old, merged, 0, 40, 80, 160, 320, 640)
}

func TestAnApplyOutlastsAFullWorkspace(t *testing.T) {
	p := newAutoProject(t)
	disk := mountSmallDisk(t, p, p.Dir)
	p.Dir = disk.folder
	old, merged := divergeFromACopy(t, p, disk.agentd)
	applyWithLittleRoom(t, disk, old, merged, 0, 4)
}

func TestADiscardMakesRoomOnAFullDisk(t *testing.T) {
	p := newAutoProject(t)
	disk := mountSmallDisk(t, p, p.State)
	p.Write("large", strings.Repeat("a line\n", 100_000))
	succeed(t, disk.agentd("run", "--isolated", "the task"))
	disk.leaveRoom(0)
	expectFullDisk(t, disk.agentd("discard"))
	disk.leaveRoom(32) // what SQLite needs to open a store
	succeed(t, disk.agentd("discard"))
	left, _ := filepath.Glob(filepath.Join(disk.folder, "isolated", "*"))
	rig.Equal(t, left, nil)
}
