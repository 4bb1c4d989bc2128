-- How each entry of a conversation looks.
local styled = require("agentd.styled")
local text = require("agentd.text")

local M = {}

local most_diff_lines, most_tasks = 10, 7

---@type table<string, fun(entry: agentd.Entry, width: integer): agentd.Line[]>
local draw = {}

---@param name string
---@param highlight string
---@param width integer
---@return agentd.Line
local function heading(name, highlight, width)
  return { { name .. " ", highlight }, { ("─"):rep(width - #name - 2), "NonText" } }
end

function draw.user(entry, width)
  local lines = vim.list_extend({ heading("You", "AgentdUser", width) }, styled.lines(entry.text))
  return vim.list_extend(lines, entry.about and styled.lines("@ " .. entry.about, "AgentdFaint") or {})
end

function draw.agent(_, width)
  return { heading("Agent", "AgentdAgent", width) }
end

function draw.text(entry)
  return styled.lines((entry.text:gsub("^%s*\n", "")))
end

function draw.note(entry)
  local lines = styled.indent(styled.lines(entry.text, entry.highlight), "  ")
  lines[1][1] = { entry.sign .. " ", entry.highlight }
  return lines
end

function draw.report(entry)
  local lines = styled.lines(entry.text)
  lines[1][1][2] = "AgentdTitle"
  for i = 2, #lines do
    local label, mark, rest = lines[i][1][1]:match("^  (%a* +)(%[?.?%]? ?)(.*)")
    local highlight = require("agentd.plan").highlights[mark]
    lines[i] = highlight and { { label:sub(7) }, { mark, highlight }, { rest } }
      or label and { { label, "AgentdFaint" }, { mark .. rest } }
      or lines[i]
  end
  return lines
end

function draw.plan(entry)
  return require("agentd.plan").checklist(entry.plan, entry.open and math.huge or most_tasks)
end

function draw.lines(entry)
  return entry.lines
end

---Returns how a call went: a sign, its highlight, and a remark.
---@param call table
---@param changed agentd.Line[] The lines that it added and removed, and the names of their files.
---@return string, string, string
local function outcome(call, changed)
  local status = call.tool == "bash" and ("\n" .. (call.text or "")):match(".*\nexit status (%d+)")
  if not call.text then
    return "…", "AgentdBusy", ""
  elseif vim.startswith(call.text, '{"skipped":true') then
    return "-", "AgentdFaint", " skipped"
  elseif call.error or status and status ~= "0" then
    return "✗", "AgentdError", " " .. (call.error or ("exit " .. status))
  end
  local counts = { AgentdAdded = 0, AgentdRemoved = 0, AgentdTitle = 0 }
  for _, line in ipairs(changed) do
    counts[line[1][2]] = counts[line[1][2]] + 1
  end
  return "✓", "AgentdDone", changed[1] and (" +%d -%d"):format(counts.AgentdAdded, counts.AgentdRemoved) or ""
end

-- A call is one line. Until it is unfolded or folded, an edit also shows its first changed lines.
function draw.tool(entry, width)
  local call = entry.call --[[@as table]]
  local diff = call.diff and styled.diff(call.diff) or {}
  local changed = vim.tbl_filter(function(line)
    return line[1][2] ~= nil and line[1][2] ~= "AgentdFaint"
  end, diff)
  local sign, highlight, remark = outcome(call, changed)
  local tool = text.brief(call.tool, 40)
  local subject = text.brief(call.subject, math.max(width - #tool - #remark - 4, 8))
  local head = { { sign .. " ", highlight }, { tool, "AgentdTool" }, { " " .. subject }, { remark, "AgentdFaint" } }
  head.place = changed[1] and changed[1].place

  local body = {}
  if entry.open then
    body = vim.list_extend(subject ~= call.subject and styled.lines(call.subject) or {}, diff)
    vim.list_extend(body, call.text and styled.lines(call.text, "AgentdFaint") or {})
  elseif entry.open == nil then
    body = vim.list_slice(changed, 1, #changed > most_diff_lines and most_diff_lines - 1 or most_diff_lines)
    if #body < #changed then
      table.insert(body, { { "… " .. text.count(#changed - #body, "more line"), "AgentdFaint" } })
    end
  end
  return vim.list_extend({ head }, styled.indent(body, "  "))
end

---@param entry agentd.Entry
---@param width integer
---@return agentd.Line[]
function M.lines(entry, width)
  return draw[entry.kind](entry, width)
end

local tight = { tool = true, note = true }

---Reports whether a blank line goes between two entries.
---@param above agentd.Entry
---@param below agentd.Entry
---@return boolean
function M.apart(above, below)
  return above.kind ~= "agent" and not (tight[above.kind] and tight[below.kind])
end

return M
