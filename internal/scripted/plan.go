package scripted

import "strings"

// MakePlan calls create_plan. A task is its title, or "title: check".
func MakePlan(tasks ...string) Reply {
	drafts := []object{}
	for _, task := range tasks {
		title, check, _ := strings.Cut(task, ": ")
		drafts = append(drafts, object{"title": title, "check": check})
	}
	return Call("create_plan", "goal", "Finish the job", "tasks", drafts)
}

// Mark calls update_task.
func Mark(id int, status string) Reply { return Call("update_task", "id", id, "status", status) }
