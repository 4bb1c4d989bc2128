-- Shows how a run ended.
local notice = require("agentd.notice")
local text = require("agentd.text")

local M = {}

---About what can be read in passing.
local short = 160

---What to do for each action of an ending. The plugin keeps no keys.
local advice = {
  set_key = "Export the key and restart Neovim",
  setup = ":Agentd setup chooses a model",
  resume = ":Agentd resume goes on",
}

---Returns the ways to go on after an ending.
---@param ending agentd.Ending
---@return string[]
function M.next_steps(ending)
  if ending.stop == "stuck" then
    return { ":Agentd reply gives it a hint" }
  end
  local steps = {}
  for _, action in ipairs(ending.actions) do
    vim.list_extend(steps, { advice[action] })
  end
  return steps
end

---Returns how a run ended, with the cause and what to do next.
---@param row agentd.Row An ending.
---@return string
local function describe(row)
  local words = text.join(": ", row.text, row.detail):gsub("%.$", "")
  return text.join(". ", words, unpack(M.next_steps(row.ending)))
end

---@param run agentd.View
---@param answer string
local function show_proposal(run, answer)
  local lines = vim.tbl_map(require("agentd.styled").plain, require("agentd.plan").checklist(run.plan, math.huge, true))
  require("agentd.page").show({
    name = "answer",
    text = text.join("\n\n", table.concat(lines, "\n"), answer),
    bar = ":Agentd start [alone] starts this plan. :Agentd reply revises it",
    root = run.root,
  })
end

---Says only that a run has ended, since the user is busy with another.
---@param run agentd.View
---@param row agentd.Row Its ending.
function M.mention(run, row)
  local way = run.status.copy and ":Agentd runs" or ":Agentd sessions"
  local words = ("“%s”: %s. %s opens it"):format(text.brief(run.status.title or "", 30), row.text, way)
  local tell = (row.tone == "warning" or row.tone == "error") and notice.pin or notice.info
  tell(words)
end

---@param run agentd.View
---@param row agentd.Row Its ending.
function M.show(run, row)
  local report = row.ending.report
  local answer = row.ending.answer
  local seen = row.remark and "[" .. row.remark .. "]"
  local copy = run.status.copy
  local to_apply = copy and require("agentd.copies").is_pending(copy) and copy.text .. ": :Agentd diff, apply, discard"
  if run.plan and vim.list_contains(row.ending.actions, "start_plan") then
    show_proposal(run, answer)
  elseif not report and row.ending.stop ~= "completed" then
    local trouble = row.tone == "warning" or row.tone == "error"
    local level = trouble and vim.log.levels.WARN or vim.log.levels.INFO
    notice.until_next_run(run.root, text.join(" ", describe(row), seen, to_apply), level)
  elseif not report and #answer <= short and not answer:find("\n") then
    require("agentd.page").close("answer") -- it would pass for this run's
    notice.info(text.join(" ", answer ~= "" and answer or row.text, seen, to_apply))
  else
    require("agentd.page").show({
      name = "answer",
      text = text.join("\n\n", report and vim.trim(report), answer, seen),
      filetype = "markdown",
      bar = text.for_bar(row.text .. ". " .. (to_apply or ":Agentd reply follows up")),
      root = run.root,
    })
  end
end

return M
