-- What was typed for the conversations that the panel does not show. It must not be sent to another.
local history = require("agentd.panel.history")
local text = require("agentd.text")

local M = {}

---A conversation gets its session only once its first message has arrived, so no id can be the key.
---@type { shown: agentd.Shown, text: string }[]
local drafts = {}

---@param draft { shown: agentd.Shown }
---@param shown agentd.Shown
---@return boolean
local function belongs_to(draft, shown)
  if draft.shown.root ~= shown.root or draft.shown.id ~= shown.id then
    return false
  end
  -- All new conversations are one, but for those that are about to have a session.
  return shown.id ~= nil or not require("agentd.panel.outbox").has_message_for(draft.shown)
end

---Keeps some text, above any that the conversation has already.
---@param shown agentd.Shown
---@param words string
function M.keep(shown, words)
  if shown.root and vim.trim(words) ~= "" then
    table.insert(drafts, 1, { shown = shown, text = words })
    history.add(shown.root, vim.trim(words)) -- so it outlasts Neovim, and can be recalled for another
  end
end

---Returns what was kept for a conversation, or "", and forgets it.
---@param shown agentd.Shown
---@return string
function M.take(shown)
  local taken, left = "", {}
  for _, draft in ipairs(drafts) do
    if belongs_to(draft, shown) then
      taken = text.join("\n", taken, draft.text)
    else
      table.insert(left, draft)
    end
  end
  drafts = left
  return taken
end

return M
