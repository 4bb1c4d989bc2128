-- Lets the user go from one of a workspace's runs to another.
local notice = require("agentd.notice")
local panel = require("agentd.panel")
local runs = require("agentd.runs")
local server = require("agentd.client")
local session = require("agentd.panel.session")
local text = require("agentd.text")

local M = {}

---Takes in the server's list.
---@param client vim.lsp.Client
---@param notification { runs: agentd.Summary[] }
function M.receive(client, notification)
  runs.set_listed(client, notification.runs)
  require("agentd.corner").update_soon()
  panel.update()
end

---@param prompt string
---@param summaries agentd.Summary[]
---@param use fun(picked: agentd.Summary)
function M.pick(prompt, summaries, use)
  local width = math.max(vim.o.columns - 8, 30)
  vim.cmd.redraw()
  vim.ui.select(summaries, {
    prompt = prompt,
    kind = "agentd",
    format_item = function(summary)
      local title = text.brief(summary.title, math.floor(width / 3))
      local is_shown = summary.session == session.shown.id
      return text.brief(text.join(" · ", is_shown and title .. " (shown)" or title, summary.text), width)
    end,
  }, function(picked)
    if picked then
      use(picked)
    end
  end)
end

---Opens the panel on a session.
---@param root string
---@param id string
---@param focus? boolean Go to the box.
function M.show(root, id, focus)
  server.at(root, function(client)
    session.load(client, id)
    panel.open(focus)
  end)
end

---Lets the user pick a run, and shows it.
---@param client vim.lsp.Client
function M.choose(client)
  local is_in_panel = vim.list_contains(panel.buffers(), vim.api.nvim_get_current_buf())
  runs.fetch(client, function(listed)
    if not listed[1] then
      return notice.info("nothing is running, and no copy waits to be applied")
    end
    M.pick("Runs", listed, function(picked)
      M.show(client.root_dir, picked.session, not is_in_panel) -- the keys for a question or a copy need Normal mode
    end)
  end)
end

return M
