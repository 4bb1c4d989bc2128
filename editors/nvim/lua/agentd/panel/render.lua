-- How each row of a session looks.
local styled = require("agentd.styled")
local text = require("agentd.text")

local M = {}

local most_diff_lines = 10

local tones = { faint = "AgentdFaint", success = "AgentdDone", warning = "AgentdWarning", error = "AgentdError" }

local call_highlights = { running = "AgentdBusy", done = "AgentdDone", failed = "AgentdError" }

---@param name string
---@param highlight string
---@param width integer
---@return agentd.Line
local function heading(name, highlight, width)
  return { { name .. " ", highlight }, { ("─"):rep(width - #name - 2), "NonText" } }
end

---@param row agentd.Row
---@return string
local function sign(row)
  return text.brief(row.sign or "·", 2) .. " "
end

---@param row agentd.Row
---@return string
local function remark(row)
  return row.remark and " " .. text.brief(row.remark, 200) or ""
end

---Draws any row from the fields that all kinds have.
---@param row agentd.Row
---@return agentd.Line[]
local function note(row)
  local highlight = tones[row.tone]
  local lines = styled.indent(styled.lines(row.text, highlight), "  ")
  lines[1][1] = { sign(row), highlight }
  table.insert(lines[#lines], { remark(row), "AgentdFaint" })
  if row.detail then
    vim.list_extend(lines, styled.indent(styled.lines(row.detail, "AgentdFaint"), "  "))
  end
  return lines
end

---The kinds that are more than a note.
---@type table<string, fun(row: agentd.Row, width: integer, unfolded: boolean?): agentd.Line[]>
local draw = {}

function draw.prompt(row, width)
  local lines = { heading("You", "AgentdUser", width) }
  vim.list_extend(lines, styled.lines(row.text))
  if row.about then
    vim.list_extend(lines, styled.lines("@ " .. table.concat(row.about, ", "), "AgentdFaint"))
  end
  return lines
end

function draw.answer(row)
  local lines = styled.lines((row.text:gsub("^%s*\n", "")))
  if row.remark then
    vim.list_extend(lines, styled.lines("(" .. row.remark .. ")", "AgentdFaint"))
  end
  return lines
end

-- This is only its first line. What it unfolds to is in reasoning.lua.
function draw.reasoning(row, width, unfolded)
  local title = sign(row) .. "Reasoning" .. remark(row)
  local room = math.max(width - vim.api.nvim_strwidth(title) - 2, 8)
  return { { { title, "AgentdTool" }, { unfolded and "" or " " .. text.latest(row.text, room), "AgentdFaint" } } }
end

function draw.ending(row)
  local words = text.join(": ", row.text, row.detail)
  return note({ kind = row.kind, text = words, sign = row.sign, tone = row.tone, remark = row.remark })
end

function draw.report(row)
  local lines = styled.lines(row.text, "AgentdTitle")
  for _, line in ipairs(row.lines or {}) do
    if line.section then
      vim.list_extend(lines, styled.lines(line.section, "AgentdTitle"))
    end
    local label = text.brief(line.label or "", 20)
    if line.status then
      local item = require("agentd.plan").item(text.brief(line.text, math.huge), line.status, line.depth)
      table.insert(lines, vim.list_extend({ { label == "" and "  " or label .. " ", "AgentdFaint" } }, item))
    else
      local margin = ("%-7s "):format(label)
      for _, words in ipairs(text.lines(line.text)) do
        table.insert(lines, { { margin, "AgentdFaint" }, { words, line.code and "AgentdFaint" or nil } })
      end
    end
  end
  return lines
end

---Returns the first of the lines that a diff adds and removes, with the names of their files.
---@param diff agentd.Line[]
---@return agentd.Line[]
local function first_changes(diff)
  local changed = vim.tbl_filter(function(line)
    local highlight = line[1][2]
    return highlight ~= nil and highlight ~= "AgentdFaint"
  end, diff)
  if #changed <= most_diff_lines then
    return changed
  end
  local first = vim.list_slice(changed, 1, most_diff_lines - 1)
  table.insert(first, { { "… " .. text.count(#changed - #first, "more line"), "AgentdFaint" } })
  return first
end

-- A call is one line. Until it is unfolded or folded, an edit also shows its first changed lines.
function draw.call(row, width, unfolded)
  local call = row.call --[[@as agentd.ToolCall]]
  local counts = call.diff and (" +%d -%d"):format(call.added or 0, call.removed or 0) or ""
  local outcome = counts .. remark(row)
  local verb = text.brief(call.verb, 40)
  local subject = text.brief(row.text, math.max(width - #verb - #outcome - 4, 8))
  local diff = call.diff and styled.diff(call.diff) or {}
  local changes = first_changes(diff)
  local head = {
    { sign(row), call_highlights[call.state] or "AgentdFaint" },
    { verb, "AgentdTool" },
    { subject ~= "" and " " .. subject or "" },
    { outcome, "AgentdFaint" },
  }
  head.place = changes[1] and changes[1].place

  local body = {}
  if unfolded then
    vim.list_extend(body, subject ~= row.text and styled.lines(row.text) or {})
    vim.list_extend(body, diff)
    vim.list_extend(body, call.output and styled.lines(call.output, "AgentdFaint") or {})
  elseif unfolded == nil then
    body = changes
  end
  return vim.list_extend({ head }, styled.indent(body, "  "))
end

---@param row agentd.Row
---@param width integer
---@param unfolded boolean? Nil until the user has unfolded or folded it.
---@return agentd.Line[]
function M.lines(row, width, unfolded)
  return (draw[row.kind] or note)(row, width, unfolded)
end

---Returns the heading over what follows a message of the user's.
---@param width integer
---@return agentd.Line[]
function M.agent_heading(width)
  return { heading("Agent", "AgentdAgent", width) }
end

local paragraphs = { prompt = true, answer = true, report = true, plan = true, status = true, question = true }

---Reports whether a blank line goes between two kinds of block.
---@param above string
---@param below string
---@return boolean
function M.apart(above, below)
  return above ~= "heading" and (paragraphs[above] or paragraphs[below]) == true
end

return M
