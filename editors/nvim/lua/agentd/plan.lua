-- How a plan looks.
local styled = require("agentd.styled")
local text = require("agentd.text")

local M = {}

---@type table<string, { mark: string, highlight: string, title?: string }>
local looks = {
  pending = { mark = "[ ] ", highlight = "AgentdFaint" },
  in_progress = { mark = "[>] ", highlight = "AgentdBusy", title = "AgentdTitle" },
  done = { mark = "[x] ", highlight = "AgentdDone" },
  skipped = { mark = "[-] ", highlight = "AgentdFaint", title = "AgentdFaint" },
}

---Returns a task as a line of a checklist.
---@param title string On one line.
---@param status string
---@param depth integer?
---@return agentd.Line
function M.item(title, status, depth)
  local look = looks[status] or looks.pending
  return { { ("  "):rep(depth or 0) .. look.mark, look.highlight }, { title, look.title } }
end

---Returns the task in hand.
---@param plan agentd.Plan
---@return agentd.Task?
function M.current(plan)
  return plan.tasks[plan.current + 1]
end

---Returns the plan as a checklist of at most so many tasks, around the one in hand.
---@param plan agentd.Plan
---@param most number
---@param with_checks? boolean
---@return agentd.Line[]
function M.checklist(plan, most, with_checks)
  local centre = M.current(plan) and plan.current + 1 or #plan.tasks
  local first = math.max(math.min(centre - 2, #plan.tasks - most + 1), 1)
  local last = math.min(first + most - 1, #plan.tasks)
  local summary = text.brief(plan.progress .. ": " .. plan.goal, 220)
  local lines = { { { "Plan ", "AgentdTitle" }, { summary, "AgentdFaint" } } }
  for _, task in ipairs(vim.list_slice(plan.tasks, first, last)) do
    local line = M.item(text.brief(task.title, 200), task.status, task.depth)
    if task.remark then
      table.insert(line, { " " .. text.brief(task.remark, 200), "AgentdFaint" })
    end
    table.insert(lines, line)
    if with_checks and task.check then -- in full, since starting the plan runs it
      local margin = ("  "):rep(task.depth + 2)
      vim.list_extend(lines, styled.indent(styled.lines("check: " .. task.check, "AgentdFaint"), margin))
    end
  end
  local hidden = #plan.tasks - (last - first + 1)
  if hidden > 0 then
    table.insert(lines, { { "… " .. text.count(hidden, "more task"), "AgentdFaint" } })
  end
  return lines
end

return M
