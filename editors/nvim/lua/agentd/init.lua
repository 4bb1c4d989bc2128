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
---@field isolated boolean It works in a copy of the workspace.
---@field aside boolean The user has turned away from it, so its question is not shown.
---@field runs integer How many are going, with this one.

---Returns the first of some runs that the user has not turned away from, or else the first.
---@param candidates agentd.View[]
---@return agentd.View?
local function foremost(candidates)
  return vim.iter(candidates):find(function(run)
    return not require("agentd.panel").leaves_aside(run)
  end) or candidates[1]
end

---Returns the run that waits for the user, or else the newest that is going.
---@return agentd.Status?
function M.status()
  local runs = require("agentd.runs")
  local unviewed = runs.unviewed()
  local count = #runs.all + #unviewed
  if count == 0 then
    return nil
  end
  local run = foremost(runs.waiting())
  local unviewed_waiting = not run and runs.waiting_aside()
  run = run or foremost(vim.iter(runs.all):rev():totable())
  if unviewed_waiting or not run then -- all that is known of it is in the list
    local id = (unviewed_waiting or unviewed[1]).session
    local state = unviewed_waiting and "waiting" or "running"
    return { state = state, session = id, step = 1, isolated = true, aside = true, runs = count }
  end
  local cost = run.totals.run.cost
  local plan = require("agentd.views").open_plan(run)
  return {
    state = run.status.state,
    session = run.session,
    step = math.max(run.status.step, 1), -- it is 0 while the run starts
    cost = type(cost) == "number" and cost or nil,
    tasks = plan and plan.progress,
    isolated = run.status.copy ~= nil,
    aside = require("agentd.panel").leaves_aside(run),
    runs = count,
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
  local view = require("agentd.views").all[status.session]
  local state = view and "step " .. status.step or "running"
  if status.state == "waiting" then
    state = status.aside and "waiting for you in another run" or "waiting for you"
  elseif status.isolated then
    state = state .. " in a copy"
  end
  local count = status.runs > 1 and status.runs .. " runs"
  return "agentd: " .. require("agentd.text").join(", ", state, status.tasks, view and view.totals.run.money, count)
end

return M
