// Visits every element of a batch of matrices. `size` is (matrices, rows, columns, team).
// Each team of work-items takes `run` rows in a row, and its members take the columns in turn.

#define EACH_ROW(size, run) \
    for (long line = get_global_id(0) / size.s3 * run, end = min(line + run, size.s0 * size.s1), \
              matrix = line / size.s1, row = line % size.s1; \
         line < end; line++, row++, matrix += row == size.s1, row = row == size.s1 ? 0 : row)
#define EACH_COLUMN(size) \
    for (long column = WORK_ITEMS == 1 ? 0 : get_global_id(0) % size.s3; column < size.s2; column += size.s3)
