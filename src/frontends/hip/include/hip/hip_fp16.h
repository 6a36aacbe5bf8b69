#pragma once

#error "Capstan's HIP does not support half precision"
