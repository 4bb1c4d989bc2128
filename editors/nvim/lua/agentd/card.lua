-- A question as a few lines of text, for the code or for the panel.
local styled = require("agentd.styled")
local text = require("agentd.text")

local M = {}

M.guidance = "Give Guidance…"
M.allow_prefix = "Always Allow Prefix…"
M.own_words = "Answer in Words…"

---The question that the keys answer now. No other card shows them.
---@type agentd.Question?
local armed

---@param question agentd.Question?
function M.arm(question)
  armed = question
end

---@param question agentd.Question
---@return boolean
function M.is_armed(question)
  return armed ~= nil and armed.id == question.id
end

---@param question agentd.Question
---@return string[]
function M.choices(question)
  local choices = vim.list_slice(question.choices)
  if question.guidance then
    table.insert(choices, question.kind == "inquiry" and M.own_words or M.guidance)
  end
  if question.prefix then
    table.insert(choices, M.allow_prefix)
  end
  return choices
end

---Returns the key that picks a choice, unless the user wants none or has a use for it.
---@param number integer
---@return string?
function M.key(number)
  local key = "g" .. number
  local taken = vim.iter(vim.api.nvim_get_keymap("n")):any(function(mapping)
    return vim.startswith(mapping.lhs, key)
  end)
  return require("agentd.options").get().question_keys and number <= 9 and not taken and key or nil
end

---Returns a choice on lines of its own. Those of the model can be sentences that differ only at their ends.
---@param key string
---@param choice string
---@param width integer
---@return agentd.Line[]
local function in_full(key, choice, width)
  local words = { { { text.brief(choice, math.huge), "AgentdTitle" } } }
  local lines = styled.indent(styled.wrap(words, math.max(width - #key - 1, 2)), (" "):rep(#key + 1))
  lines[1][1] = { key .. " ", "AgentdKey" }
  return lines
end

---Returns the choices with their keys, on as many lines as they need.
---@param question agentd.Question
---@param width integer
---@return agentd.Line[]
function M.menu(question, width)
  local lines = { M.key(1) and {} or { { ":Agentd answer  ", "AgentdKey" } } }
  for number, choice in ipairs(M.choices(question)) do
    local key = M.key(number) or tostring(number)
    if not M.is_armed(question) then
      key = (" "):rep(#key)
    end
    local item = { { key .. " ", "AgentdKey" }, { text.brief(choice, 40), "AgentdTitle" } }
    local line = lines[#lines]
    if question.kind == "inquiry" and width < math.huge then
      vim.list_extend(lines, in_full(key, choice, width))
    elseif line[1] and vim.api.nvim_strwidth(styled.plain(line) .. styled.plain(item)) + 2 > width then
      table.insert(lines, item)
    else
      vim.list_extend(vim.list_extend(line, number > 1 and { { "  " } } or {}), item)
    end
  end
  return lines[1][1] and lines or vim.list_slice(lines, 2)
end

---Returns the title alone, to stand over a card whose start is out of view.
---@param question agentd.Question
---@param width integer
---@return agentd.Line[]
function M.head(question, width)
  local lines = styled.wrap(styled.lines(question.title, "AgentdWarning"), math.max(width - 3, 2))
  vim.list_extend(lines, styled.lines("… there is more above", "AgentdFaint"))
  return styled.indent(lines, "┃ ", "AgentdWarning")
end

---@param question agentd.Question
---@param width integer
---@param most number How many lines the details may take.
---@return agentd.Line[] lines
---@return boolean whole Nothing was left out.
function M.lines(question, width, most)
  width = math.max(width - 3, 2)
  local lines = styled.lines(question.title, "AgentdWarning")
  if question.reason then
    vim.list_extend(lines, styled.lines(question.reason, "AgentdFaint"))
  end
  lines = styled.wrap(lines, width)
  local details = question.details and (question.diff and styled.diff or styled.lines)(question.details) or {}
  details = styled.wrap(vim.list_slice(details, 1, math.min(#details, most + 1)), width)
  local whole = #details <= most
  if not whole then
    details = vim.list_extend(vim.list_slice(details, 1, most - 1), styled.lines("… there is more", "AgentdFaint"))
  end
  vim.list_extend(vim.list_extend(lines, details), M.menu(question, width))
  return styled.indent(lines, "┃ ", "AgentdWarning"), whole
end

return M
