local accel = require "accel"

local deadline = accel.deadline

local AS_OF_JUNE_2026, AS_OF_JANUARY_2027 = { as_of = "2026-06-01" }, { as_of = "2027-01-04" }

describe("deadline.runtimes", function()
  it("lists the runtimes that support a chip on the date, newest first", function()
    assert.are.same(
      { "grid:r580", "grid:r570", "grid:r535" },
      deadline.runtimes("t4", AS_OF_JUNE_2026)
    )
    assert.are.same({ "grid:r580", "grid:r570" }, deadline.runtimes("l40s", AS_OF_JUNE_2026))
    assert.are.same({ "grid:r595", "grid:r580" }, deadline.runtimes("t4", AS_OF_JANUARY_2027))
  end)

  it("accepts the chip's id or Deadline Cloud's name", function()
    assert.are.same({ "grid:r580" }, deadline.runtimes("rtx-pro-6000", AS_OF_JUNE_2026))
    assert.are.same({ "grid:r580" }, deadline.runtimes("rtx-pro-server-6000", AS_OF_JUNE_2026))
  end)

  it("omits runtimes that are disputed or not yet offered", function()
    assert.are.same({}, deadline.runtimes("rtx-pro-4500", AS_OF_JANUARY_2027))
    assert.are.same({}, deadline.runtimes("rtx-pro-4500", AS_OF_JUNE_2026))
  end)

  it("raises for a chip that Deadline Cloud lacks, and names those that it has", function()
    assert.error_matches(function() deadline.runtimes("h100", AS_OF_JUNE_2026) end, "l40s")
  end)
end)

describe("deadline.resolve", function()
  it("resolves latest according to as_of", function()
    assert.are.equal("grid:r580", deadline.resolve({ name = "l4" }, AS_OF_JUNE_2026))
    assert.are.equal(
      "grid:r595",
      deadline.resolve({ name = "l4", runtime = "latest" }, AS_OF_JANUARY_2027)
    )
  end)

  it("resolves to the latest runtime that supports a new chip", function()
    local options = { as_of = "2026-01-01" }
    assert.are.equal("grid:r580", deadline.resolve({ name = "rtx-pro-server-6000" }, options))
  end)

  it("keeps a pinned runtime, even one that is ending", function()
    local selection = deadline.AcceleratorSelection { name = "t4", runtime = "grid:r535" }
    assert.are.equal("grid:r535", deadline.resolve(selection, AS_OF_JUNE_2026))
  end)

  it("returns nil and the reason if a rule is violated", function()
    local runtime, reason =
      deadline.resolve({ name = "l4", runtime = "grid:r535" }, AS_OF_JUNE_2026)
    assert.is_nil(runtime)
    assert.matches("does not support l4", reason)
  end)
end)

describe("gpus, show and deadline.resolve", function()
  local function get_offer(chip, options) return accel.gpus(chip, options).chips[1].deadline[1] end

  local function get_shown_runtime(chip, options)
    local fleet = deadline.fleet { name = "render", gpu = chip, workers = { max = 1 } }
    return accel.show(fleet, options).pools[1].runtime
  end

  -- On these dates `latest` is grid:r550 for older chips, and grid:r550 does not support this one.
  for _, date in ipairs { "2025-04-03", "2026-01-01", "2026-05-05" } do
    it("resolve latest to a runtime that supports a new chip on " .. date, function()
      local chip, options = "rtx-pro-6000", { as_of = date }
      assert.are.equal("grid:r550", get_offer("l4", options).latest)
      assert.are.equal("grid:r580", get_offer(chip, options).latest)
      assert.are.equal("grid:r580", get_shown_runtime(chip, options))
      assert.are.equal("grid:r580", deadline.resolve({ name = chip }, options))
    end)
  end

  it("agree with each other, and with deadline.runtimes, for every offered chip", function()
    local dates = { "2025-04-02", "2025-09-01", "2026-05-06", "2026-10-20", "2027-01-04" }
    for _, date in ipairs(dates) do
      local options = { as_of = date }
      for _, chip in ipairs(accel.gpus(nil, options).chips) do
        local offer, label = chip.deadline[1], chip.id .. " on " .. date
        if offer and offer.offered then
          assert.are.equal(offer.latest, get_shown_runtime(chip.id, options), label)
          assert.are.equal(offer.latest, deadline.resolve({ name = chip.id }, options), label)
          assert.are.same(offer.runtimes, deadline.runtimes(chip.id, options), label)
        end
      end
    end
  end)
end)
