// A = L L^H for the lower triangle of a square panel on a CPU. `top` holds L^H. What a row gathers
// above the diagonal reaches no other row. packed.cl has the mapping.

KERNEL(1) ENTRY(PANEL_PARAMETERS(int), PACKED_PARAMETERS) {
    Panel p = workers_panel(workspace, workspace_layout, blocks, pitch, rows, columns);
    EACH_MATRIX {
        global element_t* panel = a + position(a_layout, matrix, 0, 0);
        move_panel(&p, panel, a_layout, true, true);
        int failed = 0;
        for (int step = 0; step < columns && !failed; step++) {
            int count = step % STRIP, left = step - count;
            if (count == 0) update_strip(&p, left);
            global Unpacked* strip = block_at(&p, step / WIDTH, left);
            Unpacked leading = {updated_block(&p, strip, left, count)};
            Real diagonal = real_part(leading.at[step % WIDTH]);
            if (diagonal > 0) {
                diagonal = sqrt(diagonal);
                for (int block = step / WIDTH; block < blocks; block++, strip += STRIP) {
                    Lanes x = updated_block(&p, strip, left, count) / diagonal;
                    strip[count].lanes = x;
                    store_element_lanes(p.top + step * pitch + block * WIDTH, conjugate_lanes_if(true, x));
                }
            } else {
                failed = first + step + 1;
            }
            ELEMENT(&p, step, step) = from_real(diagonal);
        }
        move_panel(&p, panel, a_layout, true, false);
        report(status + position(status_layout, matrix, 0, 0), first == 0, failed);
    }
}
