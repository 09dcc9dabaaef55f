-- Terraform in which each of many pools reads data about all of them.
local shapes = require "spec.eval.terraform.growth_shapes"

return function(bench)
  for index, shape in ipairs(shapes) do
    bench.measure_scaling {
      name = "check, " .. shape.name,
      base_size = shape.has_file_for_each_pool and 50 or 500,
      expected_status = 1,
      make_command = function(count)
        local directory, input_path = ("terraform-growth-%d-%d/"):format(index, count), nil
        for path, text in pairs(shape.make_files(count)) do
          input_path = bench
            .write_input(directory .. path, function(output) output:write(text) end)
            :sub(1, -#path - 1)
        end
        return "accel check " .. input_path
      end,
    }
  end
end
