-- Shows how a run ended.
local notice = require("agentd.notice")
local text = require("agentd.text")

local M = {}

---@class agentd.Result
---@field stop string
---@field detail string
---@field text string
---@field steps integer
---@field cost number|vim.NIL

---About what can be read in passing.
local short = 160

---Returns the stop, the steps and the cost in a few words.
---@param result agentd.Result
---@return string
function M.summary(result)
  local steps = text.count(result.steps, "step")
  local summary = result.stop == "completed" and "completed in " .. steps
    or ("stopped (%s) after %s"):format(result.stop, steps)
  return text.join(", ", summary, text.money(result.cost))
end

---Returns the summary, with the cause and what to do next.
---@param result agentd.Result
---@return string words
---@return boolean trouble
function M.describe(result)
  local summary = M.summary(result)
  if result.stop == "completed" then
    return summary, false
  elseif result.stop == "cancelled" or result.stop == "saved" then
    return summary .. ". :Agentd resume goes on", false
  end
  local hint = result.stop == "stuck" and ". :Agentd reply gives it a hint" or ""
  return text.join(": ", summary, result.detail) .. hint, true
end

---Returns why a call to the model is tried again, without the address, for which there is no room.
---@param retry { reason: string }
---@return string
function M.reason(retry)
  return (retry.reason:gsub("^%S+ answered ", ""))
end

---@param run agentd.Run
---@param result agentd.Result
function M.show(run, result)
  local answer = vim.trim(result.text)
  local words, trouble = M.describe(result)
  if not run.report and result.stop ~= "completed" then
    (trouble and notice.warn or notice.info)(words)
  elseif not run.report and #answer <= short and not answer:find("\n") then
    require("agentd.page").close("answer") -- it would pass for this run's
    notice.info(answer ~= "" and answer or words)
  else
    require("agentd.page").show({
      name = "answer",
      text = text.join("\n\n", run.report and vim.trim(run.report), answer),
      filetype = "markdown",
      bar = text.for_bar(M.summary(result)) .. ". :Agentd reply follows up",
      root = run.root,
    })
  end
end

return M
