-- A busted output handler: the plain output, followed by a summary line with the test counts.
return function(options)
  local handler = require "busted.outputHandlers.plainTerminal"(options)
  require("busted").subscribe({ "exit" }, function()
    local failed_count, skipped_count =
      handler.failuresCount + handler.errorsCount, handler.pendingsCount
    io.write(("\n%d passed, %d failed"):format(handler.successesCount, failed_count))
    io.write(skipped_count > 0 and (", %d skipped\n"):format(skipped_count) or "\n")
    return nil, true
  end)
  return handler
end
