/* A Modbus TCP server that shares no code with pymodbus. It prints what is written to it. */
#include <modbus/modbus.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

int main(int argc, char **argv) {
    modbus_t *link = modbus_new_tcp("127.0.0.1", atoi(argv[1]));
    modbus_mapping_t *map = modbus_mapping_new(8, 8, 40, 8);
    uint16_t *holding = map->tab_registers;
    uint8_t request[MODBUS_TCP_MAX_ADU_LENGTH];
    int listener = modbus_tcp_listen(link, 1);

    holding[2] = 515;
    holding[3] = 1;
    holding[4] = 4;
    /* 1283.25 is 0x44A06800. The float helpers of libmodbus differ between its versions. */
    uint16_t orders[] = {0x44A0, 0x6800, 0x6800, 0x44A0, 0xA044, 0x0068, 0x0068, 0xA044};
    for (int i = 0; i < 8; i++) holding[10 + i] = orders[i];
    holding[18] = 32767;
    MODBUS_SET_INT32_TO_INT16(map->tab_input_registers, 0, 204000);
    map->tab_bits[5] = 1;
    map->tab_input_bits[6] = 1;

    setvbuf(stdout, NULL, _IOLBF, 0);
    puts("ready");
    while (modbus_tcp_accept(link, &listener) >= 0) {
        int length;
        while ((length = modbus_receive(link, request)) > 0) {
            modbus_reply(link, request, length, map);
            if (request[7] == MODBUS_FC_WRITE_MULTIPLE_REGISTERS)
                printf("%.1f %d %d\n", modbus_get_float(holding + 20), holding[22], holding[23]);
        }
        modbus_close(link);
    }
    return 1;
}
