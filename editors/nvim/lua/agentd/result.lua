-- Shows how a run ended.
local notice = require("agentd.notice")
local text = require("agentd.text")

local M = {}

---About what can be read in passing.
local short = 160

---The command for each action of an ending. The plugin keeps no keys, so it has none for `set_key`.
local commands = { setup = ":Agentd setup chooses a model", resume = ":Agentd resume goes on" }

---Returns the commands to go on with, or "".
---@param ending agentd.Ending
---@return string
local function hint(ending)
  if ending.stop == "stuck" then
    return ":Agentd reply gives it a hint"
  end
  local offered = {}
  for _, action in ipairs(ending.actions) do
    vim.list_extend(offered, { commands[action] })
  end
  return table.concat(offered, ", and ")
end

---Returns how a run ended, with the cause and what to do next.
---@param row agentd.Row An ending.
---@return string
function M.describe(row)
  local words = text.join(": ", row.text, row.detail)
  local next_step = hint(row.ending)
  if next_step == "" then
    return words
  end
  return ("%s. %s"):format(words:gsub("%.$", ""), next_step)
end

---@param run agentd.View
---@param row agentd.Row Its ending.
function M.show(run, row)
  local report = row.ending.report
  local answer = row.ending.answer
  if not report and row.ending.stop ~= "completed" then
    local trouble = row.tone == "warning" or row.tone == "error"
    local tell = trouble and notice.warn or notice.info
    tell(M.describe(row))
  elseif not report and #answer <= short and not answer:find("\n") then
    require("agentd.page").close("answer") -- it would pass for this run's
    notice.info(answer ~= "" and answer or row.text)
  else
    require("agentd.page").show({
      name = "answer",
      text = text.join("\n\n", report and vim.trim(report), answer),
      filetype = "markdown",
      bar = text.for_bar(row.text) .. ". :Agentd reply follows up",
      root = run.root,
    })
  end
end

return M
