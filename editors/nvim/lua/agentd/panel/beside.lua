-- What the panel says of the shown session's copy, and of the runs beside that session.
local runs = require("agentd.runs")
local session = require("agentd.panel.session")
local text = require("agentd.text")

local M = {}

local most_runs = 4

---@type table<string, [string, string]> The key and the name of each action of a copy.
local actions = {
  diff = { "gd", "Diff" },
  apply = { "ga", "Apply" },
  resolve = { "gR", "Resolve with agent" },
  discard = { "gD", "Discard" },
}

---@type table<string, string>
local copy_highlights = { applied = "AgentdDone", conflict = "AgentdWarning", discarded = "AgentdFaint" }

---@type table<string, [string, string]> The sign and the highlight of each state of a run.
local looks = {
  waiting = { "?", "AgentdWarning" },
  running = { "●", "AgentdBusy" },
  queued = { "·", "AgentdFaint" },
  idle = { "■", "AgentdFaint" },
}

---@param copy agentd.Copy
---@param attempt string?
---@return agentd.Line[]
function M.copy(copy, attempt)
  local keys = {}
  for _, action in ipairs(copy.actions) do
    if actions[action] then
      local key, name = unpack(actions[action])
      vim.list_extend(keys, { { (keys[1] and "  " or "") .. key .. " ", "AgentdKey" }, { name, "AgentdFaint" } })
    end
  end
  local state = { text.brief(copy.text, 200), copy_highlights[copy.state] or "AgentdTitle" }
  local lines = { { state, { attempt and " · " .. text.brief(attempt, 40) or "", "AgentdFaint" } }, keys[1] and keys }
  if copy.state == "conflict" then
    table.insert(lines, { { ":Agentd apply markers ", "AgentdKey" }, { "to settle it by hand", "AgentdFaint" } })
    table.insert(lines, { { ":Agentd apply branch NAME ", "AgentdKey" }, { "to make a branch", "AgentdFaint" } })
  end
  return lines
end

---Returns the workspace's other runs, those that wait for an answer first.
---@return agentd.Summary[]
local function others()
  local waiting, rest = {}, {}
  for _, summary in ipairs(runs.listed(session.shown.root)) do
    if summary.session ~= session.shown.id then
      table.insert(summary.question and waiting or rest, summary)
    end
  end
  return vim.list_extend(waiting, rest)
end

---Returns two lines, whatever the run is doing, so that its progress moves nothing around them.
---@param summary agentd.Summary
---@param width integer
---@return agentd.Line[]
local function run_lines(summary, width)
  local sign, highlight = unpack(looks[summary.state] or looks.idle)
  local remark = text.brief(text.join(" · ", summary.attempt, summary.cost), math.floor(width / 2))
  local title = text.brief(summary.title, math.max(width - vim.api.nvim_strwidth(remark) - 4, 8))
  local state = summary.question or summary.doing
  if summary.state == "idle" and summary.copy then
    state = text.join(" · ", summary.copy.text, state)
  end
  return {
    { { sign .. " ", highlight }, { title }, { remark ~= "" and " " .. remark or "", "AgentdFaint" } },
    { { "  " .. text.brief(state, math.max(width - 3, 8)), summary.question and "AgentdWarning" or "AgentdFaint" } },
  }
end

---Returns the list of the other runs, if there are any. The lines of each have its session.
---@param width integer
---@return agentd.Line[]
function M.runs(width)
  local all = others()
  if not all[1] then
    return {}
  end
  local lines = { { { "Other runs  ", "AgentdTitle" }, { "gr ", "AgentdKey" }, { "switch", "AgentdFaint" } } }
  for _, summary in ipairs(vim.list_slice(all, 1, most_runs)) do
    for _, line in ipairs(run_lines(summary, width)) do
      line.session = summary.session
      table.insert(lines, line)
    end
  end
  if #all > most_runs then
    table.insert(lines, { { "… " .. text.count(#all - most_runs, "more run"), "AgentdFaint" } })
  end
  return lines
end

return M
