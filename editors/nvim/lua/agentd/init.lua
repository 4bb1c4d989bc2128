-- The public interface. Every other module may change.
local M = {}

---Sets options. This is optional, and wins over `vim.g.agentd`.
---@param options? agentd.Options
function M.setup(options)
  require("agentd.options").set(options or {})
end

---@class agentd.Status
---@field state "running"|"waiting"
---@field session string
---@field step integer
---@field cost? number In USD, if the price is known.
---@field tasks? string Such as "2 of 5 tasks", if the run follows a plan.

---Returns the run that waits for the user, or else the newest that is going.
---@return agentd.Status?
function M.status()
  local runs = require("agentd.runs")
  local run = runs.waiting()[1] or runs.all[#runs.all]
  if not run then
    return nil
  end
  local cost = run.totals.run.cost
  local plan = require("agentd.views").open_plan(run)
  return {
    state = run.status.state,
    session = run.session,
    step = math.max(run.status.step, 1), -- it is 0 while the run starts
    cost = type(cost) == "number" and cost or nil,
    tasks = plan and plan.progress,
  }
end

---Returns what the agent is doing, or "". It holds none of the model's text, so it
---is safe wherever `%` items are evaluated.
---@return string
function M.statusline()
  local status = M.status()
  if not status then
    return ""
  end
  local state = status.state == "waiting" and "waiting for you" or "step " .. status.step
  local money = require("agentd.views").all[status.session].totals.run.money
  return "agentd: " .. require("agentd.text").join(", ", state, status.tasks, money)
end

return M
