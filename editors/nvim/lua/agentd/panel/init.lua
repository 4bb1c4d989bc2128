-- The conversation panel: a window for the conversation, above one to type in.
local input = require("agentd.panel.input")
local session = require("agentd.panel.session")
local styled = require("agentd.styled")
local text = require("agentd.text")
local view = require("agentd.panel.view")
local window = require("agentd.window")

local M = {}

local group = vim.api.nvim_create_augroup("agentd.panel", {})
local frame_milliseconds, least_columns_beside = 30, 100

---They outlive their windows, and so does what was typed.
---@type { conversation?: integer, input?: integer }
local buffers = {}
local due = false

local welcome = {
  { { "Ask about this workspace, or have it changed." } },
  {},
  { { ":Agentd add       ", "AgentdKey" }, { "add a file or a selection", "AgentdFaint" } },
  { { ":Agentd auto      ", "AgentdKey" }, { "leave it alone with a task", "AgentdFaint" } },
  { { ":Agentd sessions  ", "AgentdKey" }, { "open an earlier session", "AgentdFaint" } },
  { { ":Agentd model     ", "AgentdKey" }, { "switch the model", "AgentdFaint" } },
}

---Returns what follows the conversation: the plan, and what the run is doing or asking.
---@param width integer
---@return agentd.Entry[]
local function live(width)
  local run, shown = session.run(), session.shown
  local lines = not shown.id and welcome or {}
  for _, prompt in ipairs(run and run.queued or {}) do
    table.insert(lines, { { "» " .. text.brief(prompt, width - 12) }, { " (queued)", "AgentdFaint" } })
  end
  if run and run.question then
    vim.list_extend(lines, (require("agentd.card").lines(run.question, width, math.huge)))
  elseif run then
    local doing = ("● step %d: %s"):format(run.step, run.doing)
    vim.list_extend(lines, styled.lines(text.brief(doing, 2 * width), run.retrying and "AgentdWarning" or "AgentdBusy"))
  end
  local changes = not run and require("agentd.review").summary()
  if changes then
    lines = vim.list_extend(vim.list_slice(lines), lines[1] and { {} } or {})
    table.insert(lines, { { changes .. "  ", "AgentdTitle" }, { ":Agentd next, keep, revert", "AgentdKey" } })
  end
  local entries = { shown.conversation.plan }
  entries[#entries + 1] = lines[1] and { kind = "lines", lines = lines }
  return entries
end

---@return string
local function bar()
  local run, shown = session.run(), session.shown
  local tokens = shown.conversation.tokens + (run and run.tokens or 0)
  local count = tokens >= 1e6 and ("%.1fM"):format(tokens / 1e6) or tokens >= 1e3 and ("%.1fk"):format(tokens / 1e3)
  local spent = text.join(
    " · ",
    tokens > 0 and (count or tokens) .. " tokens",
    text.money(shown.conversation.cost + (run and run.cost or 0))
  )
  local choice = run or require("agentd.choice").known[shown.root] or {}
  local chosen = text.for_bar(text.join(" · ", choice.model, choice.approval))
  local waiting = run and run.question and "%#AgentdWarning#waiting for you " or "" -- its end may be out of view
  return ("%%#AgentdTitle# agentd %s%%#AgentdFaint#%%<%s%%= %s "):format(waiting, chosen, spent)
end

local function draw()
  due = false
  local win, box = window.of(buffers.conversation), window.of(buffers.input)
  for _, buf in pairs(buffers) do
    if vim.api.nvim_buf_is_loaded(buf) then
      vim.b[buf].agentd_root = session.shown.root
    end
  end
  if box then
    input.draw(box)
    window.set(
      box,
      { statusline = " <C-s> send%<" .. (session.run() and "  <C-c> stop" or "") .. "  q close  g? help" }
    )
  end
  if win then
    window.set(win, { winbar = bar() })
    view.draw(win, session.shown.conversation, live(window.width(win)))
  end
end

---Has the panel drawn soon. Many events share one drawing.
function M.update()
  if not due and next(buffers) then
    due = true
    vim.defer_fn(draw, frame_milliseconds)
  end
end

---Reports whether the user has a session before their eyes.
---@param id string
---@return boolean
function M.shows(id)
  return session.shown.id == id and window.of(buffers.conversation) ~= nil
end

---Returns the buffers of the panel that are in use.
---@return integer[]
function M.buffers()
  return vim.tbl_filter(vim.api.nvim_buf_is_loaded, vim.tbl_values(buffers))
end

function M.close()
  for _, buf in ipairs(M.buffers()) do
    for _, win in ipairs(vim.fn.win_findbuf(buf)) do
      if not pcall(vim.api.nvim_win_close, win, true) then -- it is the last
        vim.wo[win][0].winfixbuf = false
        vim.api.nvim_win_set_buf(win, vim.api.nvim_create_buf(true, false))
      end
    end
  end
end

---@param name "conversation"|"input"
---@return integer
local function buffer(name)
  if not (buffers[name] and vim.api.nvim_buf_is_loaded(buffers[name])) then
    local buf = window.scratch(name, "hide")
    buffers[name], vim.bo[buf].modifiable = buf, name == "input"
    vim.bo[buf].formatlistpat = [[^\s*\(\d\+\.\|\[.\]\|[-*·!?↻↶■●»]\) ]] -- what a wrapped line hangs from
    require("agentd.panel.keys")[name](buf)
    vim.bo[buf].filetype = "agentd-" .. name
  end
  return buffers[name]
end

---Returns where the panel goes on a screen of the present size.
---@return vim.api.keyset.win_config
local function place()
  if vim.o.columns >= least_columns_beside then
    return { win = -1, split = "right", width = math.min(math.max(math.floor(vim.o.columns * 0.42), 48), 90) }
  end
  return { win = -1, split = "below", height = math.floor(vim.o.lines * 0.6) }
end

local function open_windows()
  local bare = { style = "minimal" }
  local win = vim.api.nvim_open_win(buffer("conversation"), false, vim.tbl_extend("error", bare, place()))
  local below = { win = win, split = "below", height = 2 }
  local box = vim.api.nvim_open_win(buffer("input"), false, vim.tbl_extend("error", bare, below))
  for _, either in ipairs({ win, box }) do
    window.set(either, { wrap = true, linebreak = true, breakindent = true, smoothscroll = true, scrolloff = 0 })
    window.set(either, { statuscolumn = " ", foldenable = false, winfixwidth = true, winfixbuf = true })
  end
  window.set(win, { conceallevel = 2, breakindentopt = "list:-1", statusline = " <CR> unfold or jump%<  i type" })
  window.set(box, { winfixheight = true })
end

---@param focus? boolean Put the cursor in the input box, ready to type.
function M.open(focus)
  if not (window.of(buffers.conversation) and window.of(buffers.input)) then
    M.close()
    local opened, why_not = pcall(open_windows)
    if not opened then
      M.close()
      return require("agentd.notice").warn("the panel cannot be opened: " .. tostring(why_not):gsub(".*E%d+: ", ""))
    end
    require("agentd.question").update()
  end
  view.to_end(window.of(buffers.conversation) --[[@as integer]])
  draw()
  if focus then
    vim.api.nvim_set_current_win(window.of(buffers.input) --[[@as integer]])
    vim.cmd("startinsert!")
  end
end

---Sends what is in the input box.
function M.send()
  view.to_end(window.of(buffers.conversation) or 0)
  input.send(buffers.input)
end

vim.api.nvim_create_autocmd({ "WinResized", "TabEnter" }, { group = group, callback = M.update })
vim.api.nvim_create_autocmd("VimResized", {
  group = group,
  callback = function()
    local win, box = window.of(buffers.conversation), window.of(buffers.input)
    if win and box and pcall(vim.api.nvim_win_set_config, win, place()) then -- there may be no room
      pcall(vim.api.nvim_win_set_config, box, { win = win, split = "below", height = 2 })
    end
  end,
})
vim.api.nvim_create_autocmd({ "TextChanged", "TextChangedI", "TextChangedP" }, {
  group = group,
  pattern = "agentd://input",
  callback = function()
    input.draw(vim.api.nvim_get_current_win())
  end,
})
vim.api.nvim_create_autocmd("WinScrolled", {
  group = group,
  callback = function()
    local win = window.of(buffers.conversation)
    if win and vim.v.event[tostring(win)] then
      view.paint(win)
    end
  end,
})
-- Neither window is of use without the other.
vim.api.nvim_create_autocmd("BufWinLeave", {
  group = group,
  pattern = { "agentd://conversation", "agentd://input" },
  callback = vim.schedule_wrap(function()
    if not (window.of(buffers.conversation) and window.of(buffers.input)) then
      M.close()
    end
  end),
})

return M
