-- Asks the agent, waits until its run has ended, says how, and quits.
local function ended()
  local client = vim.lsp.get_clients({ name = "agentd" })[1]
  local reply = client and client:request_sync("workspace/executeCommand", { command = "agentd.status" })
  return reply and reply.result and reply.result.stop
end

vim.schedule(function()
  local ok, failure = pcall(function()
    vim.cmd("Agentd ask make the failing test pass")
    local stop
    assert(
      vim.wait(60000, function()
        stop = ended()
        return stop ~= nil
      end, 20),
      "the run did not end"
    )
    io.write(stop, ", with the plugin in ", debug.getinfo(require("agentd").setup, "S").source:sub(2))
  end)
  io.write(failure or "")
  vim.cmd(ok and "qall!" or "cquit")
end)
