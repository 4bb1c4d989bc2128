-- The conversation panel: a window for the conversation, above one to type in.
local blocks = require("agentd.panel.blocks")
local completion = require("agentd.panel.completion")
local input = require("agentd.panel.input")
local live = require("agentd.panel.live")
local pin = require("agentd.panel.pin")
local scroll = require("agentd.panel.scroll")
local session = require("agentd.panel.session")
local window = require("agentd.window")

local M = {}

local group = vim.api.nvim_create_augroup("agentd.panel", {})
local frame_milliseconds = 30
local least_columns_beside = 100
local least_columns, least_rows = 20, 4 -- for a question to be read

---They outlive their windows, and so does what was typed.
---@type { conversation?: integer, input?: integer }
local buffers = {}
local due = false

---@param win integer The conversation's.
local function draw_pin(win)
  local view = session.view()
  if vim.fn.getcmdwintype() == "" then -- no window can be closed from there
    pin.draw(win, view and view.status.question, blocks.question_row())
  end
end

local function draw()
  due = false
  local win, box = window.of(buffers.conversation), window.of(buffers.input)
  if win then
    scroll.observe(win) -- before the box takes or gives any rows
  end
  for _, buf in pairs(buffers) do
    if vim.api.nvim_buf_is_loaded(buf) then
      vim.b[buf].agentd_root = session.shown.root
    end
  end
  if box then
    input.draw(box)
  end
  if win then
    window.set(win, { winbar = live.bar(vim.api.nvim_win_get_width(win)) })
    blocks.draw(win, session.view(), session.shown.unfolded, live.blocks(window.width(win)))
    draw_pin(win)
  end
  if require("agentd.runs").waiting()[1] then -- the panel may have turned to it, or away
    require("agentd.question").update()
  end
end

---Has the panel drawn soon. Many patches share one drawing.
function M.update()
  if not due and next(buffers) then
    due = true
    vim.defer_fn(draw, frame_milliseconds)
  end
end

---@return boolean
function M.is_open()
  return window.of(buffers.conversation) ~= nil
end

---Reports whether the user has a session before their eyes.
---@param id string
---@return boolean
function M.shows(id)
  return session.shown.id == id and M.is_open()
end

---Reports whether the panel is open on a workspace, and so lists its runs.
---@param root string
---@return boolean
function M.lists(root)
  return session.shown.root == root and M.is_open()
end

---Reports whether a run keeps its questions and its result until the user turns to it. It does
---while they read another conversation of its workspace, and so does any other that is isolated.
---@param run agentd.View
---@return boolean
function M.leaves_aside(run)
  return run.session ~= session.shown.id and (M.lists(run.root) or run.status.copy ~= nil)
end

---@return boolean
function M.is_typing()
  return M.is_open() and input.is_typing(buffers.input)
end

---Reports whether the panel shows a session, and is large enough for its question.
---@param id string
---@return boolean
function M.has_room_for(id)
  local win = M.shows(id) and window.of(buffers.conversation)
  return win and vim.fn.winwidth(win) >= least_columns and vim.fn.winheight(win) >= least_rows or false
end

---Returns the buffers of the panel that are in use.
---@return integer[]
function M.buffers()
  return vim.tbl_filter(vim.api.nvim_buf_is_loaded, vim.tbl_values(buffers))
end

function M.close()
  pin.remove()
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
    -- What a wrapped line hangs from.
    vim.bo[buf].formatlistpat = [[^\s*\(\d\+\.\|\[.\]\|/\S\+ \+\|[-*·!?↻↶↷⑂■●»─✓×]\) ]]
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
    window.set(either, { foldenable = false, winfixwidth = true, winfixbuf = true })
    -- The margin is no 'statuscolumn', whose width Neovim leaves out when it scrolls before a redraw.
    window.set(either, { foldcolumn = "1", winhighlight = "EndOfBuffer:,FoldColumn:" })
  end
  window.set(
    win,
    { conceallevel = 2, breakindentopt = "list:-1", statusline = " <CR> unfold or jump%<  u go back  i type" }
  )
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
  scroll.to_end(window.of(buffers.conversation) --[[@as integer]])
  draw()
  if focus then
    vim.api.nvim_set_current_win(window.of(buffers.input) --[[@as integer]])
    vim.cmd("startinsert!")
  end
end

---Puts a message in the box, and takes the user there to edit it.
---@param message string If empty, it only takes out the last such message.
function M.hand_back(message)
  if message ~= "" then
    M.open(true)
  end
  input.hand_back(buffer("input"), message)
  M.update()
end

---Brings the box in step with the conversation that the panel has turned to.
---@param left agentd.Shown? The one that keeps what is in the box. Without it, that stays there.
function M.change_draft(left)
  if buffers.input then
    input.change_draft(buffer("input"), left)
  end
end

---Turns planning on or off for the next message.
function M.switch_plan()
  session.shown.kind = session.shown.kind == "" and "plan" or ""
  M.update()
end

---Sends what is in the input box.
function M.send()
  local win = window.of(buffers.conversation)
  if win then
    scroll.to_end(win)
  end
  input.send(buffers.input)
end

vim.api.nvim_create_autocmd({ "WinResized", "TabEnter", "CmdwinLeave" }, { group = group, callback = M.update })
-- Following waits while the user has the cursor in the conversation, and the pin gives way to it.
vim.api.nvim_create_autocmd({ "WinLeave", "CursorMoved" }, {
  group = group,
  pattern = "agentd://conversation",
  callback = M.update,
})
-- The settings may have been edited, here or in another program.
vim.api.nvim_create_autocmd({ "BufWritePost", "FocusGained" }, {
  group = group,
  callback = function()
    if window.of(buffers.conversation) then
      require("agentd.choice").refresh(session.shown.root)
    end
  end,
})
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
vim.api.nvim_create_autocmd({ "TextChangedI", "TextChangedP" }, {
  group = group,
  pattern = "agentd://input",
  callback = completion.update,
})
vim.api.nvim_create_autocmd({ "InsertLeave", "BufLeave" }, {
  group = group,
  pattern = "agentd://input",
  callback = completion.leave,
})
vim.api.nvim_create_autocmd("BufUnload", {
  group = group,
  pattern = "agentd://input",
  callback = function(unloaded)
    input.keep_draft(unloaded.buf)
  end,
})
vim.api.nvim_create_autocmd("WinScrolled", {
  group = group,
  callback = function()
    local win = window.of(buffers.conversation)
    if win and vim.v.event[tostring(win)] then
      scroll.observe(win)
      blocks.paint(win)
      draw_pin(win)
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
