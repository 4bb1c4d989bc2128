-- The plan of an autonomous run.
local text = require("agentd.text")

local M = {}

---@class agentd.Task
---@field id integer
---@field title string
---@field status "pending"|"in_progress"|"done"|"skipped"
---@field parent? integer
---@field verified? boolean
---@field attempts? integer

---@class agentd.Plan
---@field goal string
---@field tasks agentd.Task[] In working order.

---Returns how many tasks are behind, in words, and the place of the one in hand.
---@param plan agentd.Plan
---@return string progress Such as "2 of 5 tasks".
---@return integer? current
function M.progress(plan)
  local behind, active, pending = 0, nil, nil
  for i, task in ipairs(plan.tasks) do
    if task.status == "in_progress" then
      active = i -- a subtask follows its parent
    elseif task.status == "pending" then
      pending = pending or i
    else
      behind = behind + 1
    end
  end
  return ("%d of %s"):format(behind, text.count(#plan.tasks, "task")), active or pending
end

local looks = {
  pending = { "[ ] ", "AgentdFaint" },
  in_progress = { "[>] ", "AgentdBusy", "AgentdTitle" },
  done = { "[x] ", "AgentdDone" },
  skipped = { "[-] ", "AgentdFaint", "AgentdFaint" },
}

---The highlight of each mark of a checklist.
---@type table<string, string>
M.highlights = {}
for _, look in pairs(looks) do
  M.highlights[look[1]] = look[2]
end

---Returns the plan as a checklist of at most so many tasks, around the one in hand.
---@param plan agentd.Plan
---@param most number
---@return agentd.Line[]
function M.checklist(plan, most)
  local progress, current = M.progress(plan)
  local first = math.max(math.min((current or #plan.tasks) - 2, #plan.tasks - most + 1), 1)
  local last = math.min(first + most - 1, #plan.tasks)
  local lines = { { { "Plan ", "AgentdTitle" }, { progress .. ": " .. text.brief(plan.goal, 200), "AgentdFaint" } } }
  local depths = {}
  for i, task in ipairs(plan.tasks) do
    depths[task.id] = (depths[task.parent or 0] or -1) + 1
    if first <= i and i <= last then
      local look, attempts = looks[task.status] or looks.pending, task.attempts or 0
      local remark = task.verified and " verified"
        or task.status == "done" and " not verified"
        or attempts > 0 and " " .. text.count(attempts, "failed attempt")
      table.insert(lines, {
        { ("  "):rep(depths[task.id]) .. look[1], look[2] },
        { text.brief(task.title, 200), look[3] },
        { remark or "", "AgentdFaint" },
      })
    end
  end
  if last - first + 1 < #plan.tasks then
    table.insert(lines, { { "… " .. text.count(#plan.tasks - (last - first + 1), "more task"), "AgentdFaint" } })
  end
  return lines
end

return M
